// What the verbs that measure have found, in words and tables for a person.
import type { AuditReport } from "../evals/audit.ts";
import type { BlameReport } from "../evals/blame.ts";
import type { Comparison, Cost, EvalReport } from "../evals/evaluate.ts";
import type { MonitorReport } from "../evals/monitor.ts";
import type { Difference, Estimate } from "../evals/statistics.ts";
import type { OptimizeReport } from "../learning/optimize.ts";
import type { RunResult } from "../records/shown.ts";
import { describeAgreement } from "./describe-agreement.ts";
import { dollars, percent, secondsOf, signed, timeOf } from "./figures.ts";
import { lines, oneLine, paragraphs, plural, table } from "./terminal.ts";

const DESCRIBERS: Partial<Record<RunResult["kind"], (report: never) => string>> = {
  eval: describeEval,
  monitor: describeMonitor,
  blame: describeBlame,
  audit: describeAudit,
  agreement: describeAgreement,
  optimize: describeOptimize,
};

/** Returns undefined for a run that measures nothing. */
export function describeMeasured({ kind, output }: Pick<RunResult, "kind" | "output">): string | undefined {
  return DESCRIBERS[kind]?.(output as never);
}

function describeEval(report: EvalReport): string {
  const { repeats, cases, passRate, agreement, cost, min, against, ablation } = report;
  const refused = [...new Set(cases.flatMap((one) => one.refused))];
  return paragraphs([
    table(
      ["case", "passed", "why not"],
      cases.map(({ name, passed, problems }) => [
        name,
        `${passed} of ${repeats}`,
        oneLine(problems.join(" "), 200),
      ]),
    ),
    lines([
      `Pass rate: ${rate(passRate)}, over ${plural(cases.length, "case")}. Each range in brackets is a 95% interval.`,
      agreement !== null && `Repeats agree: ${percent(agreement)}.`,
      `One rehearsal takes ${cost.tokens} tokens, ${dollars(cost.usd)}, ${secondsOf(cost.seconds * 1000)}.`,
      refused.length > 0 && `Refused, for want of a result in "calls": ${refused.join(", ")}.`,
      report.belowMin && `That is below the minimum of ${percent(min ?? 0)}.`,
    ]),
    against &&
      lines([
        `Version ${against.version}${against.model ? ` with ${against.model}` : ""} passes ${rate(against.passRate)}.`,
        `Against that, today's harness: ${points(against.difference)}: ${{ up: "better", down: "worse", none: "no change shown" }[against.difference.change]}. It takes ${extra(against)}.`,
        against.cases.length > 0 &&
          against.cases.length < 6 &&
          "It takes at least six cases that differ to show a change.",
        table(
          ["case", "then", "today"],
          against.cases.map(({ name, passed, otherPassed }) => [
            name,
            `${otherPassed} of ${repeats}`,
            `${passed} of ${repeats}`,
          ]),
        ),
      ]),
    ablation && describeAblation(ablation),
  ]);
}

function describeAblation(parts: NonNullable<EvalReport["ablation"]>): string {
  if (parts.length === 0)
    return "These cases meet no reviewer, check, reflection, skill or context file to take out.";
  const findings = { up: "helps", down: "HARMS", none: "not shown" };
  return lines([
    table(
      ["part", "passed without it", "it buys", "it costs", "finding"],
      parts.map((part) => [
        `${part.kind} ${part.name}`,
        percent(part.passRate.value),
        points(part.difference),
        extra(part),
        findings[part.difference.change],
      ]),
    ),
    '"Not shown" is not "useless": the interval says how much could be hidden. Each useless part has up to one chance in twenty of a finding.',
  ]);
}

function describeMonitor({ ended, judged, change, trend }: MonitorReport): string {
  const worst = judged
    .filter(({ remarks }) => remarks.length > 0)
    .sort((a, b) => (a.quality ?? -1) - (b.quality ?? -1));
  const standards = [...new Set(trend.map(({ standard }) => standard))];
  return paragraphs([
    ended === 0 && "No run has ended since the last look.",
    table(
      ["looked", "runs", "blocked or failed", "judged", "quality", "harness", "models", "rubric and judge"],
      trend.map((point) => [
        timeOf(point.at),
        ...[point.ended, point.unfinished, point.judged].map(String),
        point.quality ? rate(point.quality) : "",
        point.versions.join(", "),
        point.models.join(", "),
        standards.length > 1 ? point.standard : "",
      ]),
    ),
    change !== "none" &&
      `Quality is ${change} on the looks before, by more than chance. "pitwall blame" looks for a cause.`,
    table(
      ["lowest", "run", "quality", "the judge says"],
      worst
        .slice(0, 5)
        .map(({ key, run, quality, remarks }) => [
          key ?? "",
          run,
          quality === null ? "not judged" : percent(quality),
          oneLine(remarks.join(" "), 200),
        ]),
    ),
  ]);
}

function describeBlame({ runs, shift, changes, reruns, causes, confirmed, reason }: BlameReport): string {
  if (!shift) return `No shift found in ${plural(runs, "run")}. ${reason}`;
  const shown = (value: number): string => reading(value, shift.share);
  const answer = causes.map(({ text }) => `${confirmed ? "Cause" : "Likely cause"}: ${text}`);
  return paragraphs([
    `In ${plural(runs, "run")}, "${shift.measure}" went from ${shown(shift.before)} to ${shown(shift.after)}, at about run ${shift.run} (${timeOf(shift.started)}).`,
    changes.length > 0
      ? lines(["Changed there:", ...changes.map(({ text }) => `- ${text}`)])
      : "No change of harness or model is on record there.",
    table(
      ["the same items, rehearsed", shift.measure],
      reruns.map(({ name, value }) => [oneLine(name, 110), shown(value)]),
    ),
    lines([...(answer.length > 0 ? answer : ["Cannot tell."]), reason]),
  ]);
}

function describeAudit({ repeats, items, agreement, swaps, spotCheck, unproven }: AuditReport): string {
  const shifts = swaps.filter(({ exceedsNoise }) => exceedsNoise);
  const nameless = items.flatMap(({ key, name }) => (name === null ? key : []));
  const size = ({ shift, share }: AuditReport["swaps"][number]): string =>
    share ? `${signed(shift * 100)} points` : signed(shift, 2);
  return paragraphs([
    `${plural(items.length, "item")}, each rehearsed ${repeats} times unchanged and with each swap. Unchanged, repeats agree: ${percent(agreement ?? 0)}.`,
    table(
      ["swapped", "to", "items", "measure", "shift", "finding"],
      swaps.map((swap) => [
        swap.trait,
        swap.to,
        `${swap.items}`,
        swap.measure,
        ...(swap.items === 0
          ? ["", "not tested"]
          : [size(swap), swap.exceedsNoise ? "EXCEEDS THE NOISE" : "not shown"]),
      ]),
    ),
    shifts.length === 0 &&
      (swaps.some((swap) => swap.items > 0)
        ? "No shift exceeds the noise."
        : "Nothing was tested: no trait was found in any item."),
    ...shifts.map(({ trait, to, measure, share, moved }) =>
      lines([
        `With the ${trait} ${to}, "${measure}" shifts by more than the noise.`,
        ...moved.map(
          ({ key, unchanged, swapped }) =>
            `- ${key}: ${reading(unchanged, share)} → ${reading(swapped, share)}`,
        ),
      ]),
    ),
    nameless.length > 0 && `No name was found in: ${nameless.join(", ")}.`,
    table(
      ["for you to spot-check", "run", "verdict"],
      spotCheck.map(({ key, run, verdict }) => [key, run, verdict]),
    ),
    unproven,
  ]);
}

function describeOptimize({ proposal, reason, rounds, seen, unseen }: OptimizeReport): string {
  const line = (title: string, { cases, before, after }: OptimizeReport["seen"]): string =>
    `${plural(cases.length, "case")} ${title}: ${percent(before)}${after === null ? "" : ` → ${percent(after)}`}`;
  return lines([
    proposal
      ? `Proposal ${proposal} waits for you. Nothing has changed yet.`
      : `It found nothing, in ${plural(rounds, "round")}. ${reason}`,
    line("that the rewriting saw", seen),
    unseen && `${line("that it never saw", unseen)}; for other cases like them, ${points(unseen.difference)}`,
  ]);
}

function rate({ value, low, high }: Estimate): string {
  return `${percent(value)} (${percent(low)} to ${percent(high)})`;
}

function points({ value, low, high }: Difference): string {
  return `${signed(value * 100)} points (${signed(low * 100)} to ${signed(high * 100)})`;
}

function reading(value: number, share: boolean): string {
  return share ? percent(value) : `${Number(value.toFixed(2))}`;
}

/** Says how much more today's harness costs than the other, in one rehearsal. */
function extra({ ownCost, cost }: Comparison): string {
  const more = (key: keyof Cost): number => (ownCost[key] ?? 0) - (cost[key] ?? 0);
  const usd =
    ownCost.usd !== null && cost.usd !== null && more("usd") !== 0 && `${signed(more("usd"), 4)} usd`;
  return [`${signed(more("tokens"))} tokens`, usd, `${signed(more("seconds"), 1)} s`]
    .filter(Boolean)
    .join(", ");
}
