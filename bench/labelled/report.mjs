// Right answers with their intervals, and what they cost. A case's criteria share a text, so it is cases that are resampled.
import { estimate } from "../lift/report.mjs";

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const overlaps = ([from, to], [start, end]) => from < end && start < to;

function shown(values, unit) {
  const { mean, low, high } = estimate(values);
  return `${mean.toFixed(1)}${unit} (${low.toFixed(0)} to ${high.toFixed(0)})`;
}

export function report({ cases, levels }, results) {
  const truthOf = new Map(cases.map(({ id, truth }) => [id, truth]));
  const share = ({ id, levels: given }) =>
    mean(truthOf.get(id).map(({ level }, at) => (given[at] === level ? 100 : 0)));
  const labels = cases.flatMap(({ truth }) => truth.map(({ level }) => level));
  const counts = levels.map((_, level) => labels.filter((label) => label === level).length);
  const most = Math.max(...counts);
  const lines = [
    `Always "${levels[counts.indexOf(most)]}": ${((100 * most) / labels.length).toFixed(1)}% of ${labels.length}`,
  ];
  const sides = [...new Set(results.map(({ side }) => side))].sort();
  const of = (side) => results.filter((result) => result.side === side);

  for (const side of sides) {
    const own = of(side);
    const scores = own.flatMap(({ id, levels: given, spans }) =>
      truthOf.get(id).map((truth, at) => ({ truth, given: given[at], quoted: spans?.[at] ?? [] })),
    );
    const each = (key) => mean(own.flatMap((result) => result[key] ?? [])).toFixed(0);
    const timed = own.filter(({ seconds }) => seconds !== undefined).length;
    lines.push(
      `${side}: ${shown(own.map(share), "%")} right, over ${own.length} of ${cases.length} cases`,
      `  a case: ${each("read")} tokens read, ${each("written")} written${timed ? `, ${each("seconds")} s (of ${timed})` : ""}`,
      ...levels.map((text, level) => {
        const row = [...levels.keys(), null].map(
          (answer) => scores.filter(({ truth, given }) => truth.level === level && given === answer).length,
        );
        return `  labelled "${text}": ${row.map((count, at) => `${count} ${levels[at] ?? "unanswered"}`).join(", ")}`;
      }),
    );
    const marked = scores.filter(({ truth, quoted }) => truth.spans.length > 0 && quoted.length > 0);
    const met = marked.filter(({ truth, quoted }) =>
      quoted.some((a) => truth.spans.some((b) => overlaps(a, b))),
    );
    if (marked.length > 0)
      lines.push(`  a quote meets the marked passage: ${met.length} of ${marked.length}`);
  }
  for (const side of sides.filter((name) => name !== "pitwall")) {
    const gains = of("pitwall").flatMap((ours) =>
      of(side).flatMap((theirs) => (theirs.id === ours.id ? share(ours) - share(theirs) : [])),
    );
    if (gains.length > 0)
      lines.push(`pitwall less ${side}: ${shown(gains, " points")}, over ${gains.length} pairs`);
  }
  return lines.join("\n");
}
