// What `agreement` has found, in words and tables for a person.
import type { AgreementReport, StageAgreement } from "../agreement/report.ts";
import { headlineOf, remarksOf, warningsOf } from "../agreement/sentences.ts";
import { percent } from "./figures.ts";
import { lines, paragraphs, table } from "./terminal.ts";

export function describeAgreement(report: AgreementReport): string {
  const { decided, agreed, sighted, outdated, fit, stages } = report;
  const verdicts = Object.keys(report.table);
  const differing = decided - agreed + sighted.decided - sighted.agreed;
  return paragraphs([
    lines([...warningsOf(report), headlineOf(report)]),
    decided > 0 &&
      table(
        ["the model said", ...verdicts.map((verdict) => `you: ${verdict}`)],
        Object.entries(report.table).map(([verdict, counts]) => [
          verdict || "nothing",
          ...Object.values(counts).map(String),
        ]),
      ),
    ...stages.map((stage) => describeCurve(stage, stages.length > 1)),
    lines([
      ...remarksOf(report),
      outdated > 0 && "To do that, add --rehearse.",
      fit ??
        (differing >= 5 && "If the model is steadily too kind or too harsh, --fit proposes a correction."),
    ]),
  ]);
}

/** Shows about every fourth point, and the threshold. */
function describeCurve({ stage, model, curve, threshold }: StageAgreement, isOneOfSeveral: boolean): string {
  const points = curve.filter(
    ({ confidence }, at) => curve.length < 8 || (curve.length - 1 - at) % 4 === 0 || confidence === threshold,
  );
  const rows = points.map(({ confidence, share, agreement }) => [
    String(confidence),
    percent(share),
    percent(agreement),
    confidence === threshold ? "sure from here up" : "",
  ]);
  return lines([
    isOneOfSeveral && rows.length > 0 && `The stage ${stage}, with ${model}:`,
    table(["from a confidence of", "share of results", "matched", "threshold"], rows),
  ]);
}
