import type { JSX } from "preact";

interface Props {
  /** The lowest and the highest value of the chart's vertical axis. */
  range: [least: number, most: number];
  left: number;
  right: number;
  y(value: number): number;
  show(value: number): string;
}

/** Draws a labelled line across a chart at each end of its range, and one in the middle. */
export function GridLines({ range: [least, most], left, right, y, show }: Props): JSX.Element {
  return (
    <>
      {[least, (least + most) / 2, most].map((value) => (
        <g key={value}>
          <line class="grid" x1={left} x2={right} y1={y(value)} y2={y(value)} />
          <text x={left - 6} y={y(value) + 4} text-anchor="end">
            {show(value)}
          </text>
        </g>
      ))}
    </>
  );
}
