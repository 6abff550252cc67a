// What a result's page says of a blind check, and of how far its verdict can be trusted.
import type { JSX } from "preact";
import { path, type Sheet } from "../../api.ts";
import { percent } from "../../words.ts";

export function Trust({ sheet }: { sheet: Sheet }): JSX.Element | null {
  const { job, withheld, verdict, confidence, sure, verdictBy, decisions } = sheet;
  if (withheld)
    return (
      <p class="notice">
        This item was drawn for a blind check. Read it and give your own verdict. You then see the model's.
      </p>
    );
  if (verdict === null) return null;
  const blind = decisions.find((each) => each.blind);
  const sentences = [
    sure !== null && (sure ? "This verdict is sure." : "This verdict is not sure, so it is one to read."),
    confidence !== null && `Its confidence is ${percent(confidence)}.`,
    verdictBy && `The verdict is from ${verdictBy.model}, at the stage ${verdictBy.stage}.`,
    verdictBy?.person && `${verdictBy.person} approved it.`,
  ].filter(Boolean);
  return (
    <>
      {blind && (
        <p class="notice" role="status">
          {blind.verdict === verdict
            ? `The model also said “${verdict}”.`
            : `The blind decision was “${blind.verdict}”, and the model said “${verdict}”.`}{" "}
          <a href={path`#/jobs/${job}/agreement`}>See the agreement</a>, or{" "}
          <a href="#/inbox">go on in the inbox</a>.
        </p>
      )}
      {sentences.length > 0 && <p class="quiet small">{sentences.join(" ")}</p>}
    </>
  );
}
