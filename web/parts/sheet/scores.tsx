import type { JSX } from "preact";
import type { Sheet } from "../../api.ts";
import { heading } from "../../words.ts";
import { Correction } from "./correction.tsx";
import { QuoteButton, type Showing } from "./quote.tsx";
import { Basis } from "./trust.tsx";
import type { SheetProps } from "./use-sheet.ts";

/** One stage's scorecard, with the reason and the quotes for each score. */
export function Scores({
  of: { stage, card, most, corrected },
  sheet,
  update,
  ...showing
}: SheetProps & Showing & { of: Sheet["scorecards"][number] }): JSX.Element {
  const isFinal = sheet.status === "done";
  return (
    <section class="card scores">
      <header>
        <div class="row">
          <h2 class="grow">
            {isFinal ? "The model's verdict" : "Scores so far"}
            {sheet.scorecards.length > 1 && ` at the stage “${stage}”`}
            {isFinal && card.verdict && `: ${card.verdict}`}
          </h2>
          <span class="total">
            {card.total} <span class="quiet small">in all</span>
          </span>
        </div>
        <Basis sheet={sheet} stage={stage} />
        {corrected && (
          <p class="correction">
            With the corrections it has <ins>{corrected.total}</ins> in all
            {corrected.verdict && `, which is “${corrected.verdict}”`}.
          </p>
        )}
        {card.unmet.length > 0 && (
          <p class="notice warn">It misses a must-have: {card.unmet.map(heading).join(", ")}.</p>
        )}
      </header>
      {Object.entries(card.scores).map(([id, { title, score, reason, quotes }]) => {
        // A criterion that today's rubric no longer has cannot be corrected.
        const column = sheet.columns.find((each) => each.stage === stage && each.key === id);
        return (
          <div key={id} class="criterion">
            <div class="row">
              <h3 class="grow">{title}</h3>
              <meter value={score} max={most[id]} aria-label={title} />
              <strong>
                {score}
                <span class="quiet small"> of {most[id]}</span>
              </strong>
              {column && (
                <Correction {...{ sheet, update, column }} path={column.name} label={title} value={score} />
              )}
            </div>
            <p class="quiet">{reason}</p>
            {quotes.map((quote) => (
              <QuoteButton key={`${quote.line} ${quote.text}`} quote={quote} {...showing} />
            ))}
          </div>
        );
      })}
    </section>
  );
}
