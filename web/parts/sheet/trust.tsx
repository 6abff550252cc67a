// What a result's page says of a blind check, and of how far its verdict can be trusted.
import type { JSX } from "preact";
import { path, type Sheet } from "../../api.ts";
import { percent } from "../../words.ts";

export function BlindCheck({
  sheet: { job, withheld, verdict, decisions },
}: {
  sheet: Sheet;
}): JSX.Element | null {
  if (withheld)
    return (
      <p class="notice">
        This item was drawn for a blind check. Read it and give your own verdict. You then see the model's.
      </p>
    );
  const blind = decisions.find((each) => each.blind);
  if (verdict === null || !blind) return null;
  return (
    <p class="notice" role="status">
      {blind.verdict === verdict
        ? `The model also said “${verdict}”.`
        : `The blind decision was “${blind.verdict}”, and the model said “${verdict}”.`}{" "}
      <a href={path`#/jobs/${job}/agreement`}>See the agreement</a>, or{" "}
      <a href="#/inbox">go on in the inbox</a>.
    </p>
  );
}

/** Says who gave the verdict and how sure it is. It stands in the card that shows the verdict, and in no other. */
export function Basis({ sheet, stage }: { sheet: Sheet; stage: string }): JSX.Element | null {
  const { columns, scorecards, confidence, sure, verdictBy } = sheet;
  const holder = columns.find(({ isVerdict }) => isVerdict) ?? scorecards.find(({ card }) => card.verdict);
  if (!verdictBy || holder?.stage !== stage) return null;
  const { model, person } = verdictBy;
  const sentences = [
    // In a cascade, the answer of a later stage is shown in the first one's place.
    verdictBy.stage !== stage && `This is a second opinion, from the stage “${verdictBy.stage}”.`,
    model.startsWith("script/") ? "The demo's answers were written in advance." : `The model was ${model}.`,
    confidence !== null && `Its confidence is ${percent(confidence)}.`,
    sure !== null && (sure ? "This verdict is sure." : "This verdict is not sure, so it is one to read."),
    person && `${person} approved it.`,
  ];
  return <p class="quiet small basis">{sentences.filter(Boolean).join(" ")}</p>;
}
