import type { JSX } from "preact";
import type { Branch } from "../api.ts";
import { useNow } from "../now.ts";
import { duration, spend } from "../words.ts";
import { Badge, Scroller } from "./basics.tsx";

type Span = { from: number; length: number };

/** A branch, or the call that is under way in it. */
type Shown = Omit<Branch, "branches"> & { branches: Shown[]; isLive?: boolean };

export function Timeline({
  branches: recorded,
  isAtWork,
}: {
  branches: Branch[];
  isAtWork: boolean;
}): JSX.Element {
  const now = useNow(isAtWork);
  const branches = isAtWork ? withLiveCall(recorded, now) : recorded;
  const from = branches[0]?.start ?? 0;
  const span = { from, length: Math.max(1, ...branches.map(({ end }) => end - from)) };
  return <Lines branches={branches} span={span} />;
}

/**
 * The journal holds a call with an effect from its start, and any other only once it has ended. So where the newest
 * step has ended, a line is added for what must follow it: in an agent, a model's reply or the calls that it asked for.
 */
function withLiveCall(branches: Shown[], now: number, above?: Shown): Shown[] {
  const last = branches.at(-1);
  const isOpen = last?.step?.status === "unknown";
  if (last && (isOpen || last.kind === "stage" || last.kind === "agent")) {
    const isLive = isOpen && last.branches.length === 0;
    const inner = isLive ? [] : withLiveCall(last.branches, now, last);
    return [...branches.slice(0, -1), { ...last, end: Math.max(now, last.end), branches: inner, isLive }];
  }
  const isDone = last?.step?.status === "done";
  const asksModel = above?.kind === "agent" && !(isDone && (last.kind === "model" || last.kind === "check"));
  const name = asksModel ? "Model" : "Next step";
  const live = { kind: "model" as const, name, id: "live", start: now, end: now };
  return [...branches, { ...live, step: null, branches: [], isLive: true }];
}

function Lines({ branches, span }: { branches: Shown[]; span: Span }): JSX.Element {
  return (
    <ol class="timeline">
      {branches.map((branch) => (
        <li key={branch.id}>
          <Line branch={branch} span={span} />
          {branch.branches.length > 0 && <Lines branches={branch.branches} span={span} />}
        </li>
      ))}
    </ol>
  );
}

function unpricedIn({ step, branches }: Shown): string[] {
  const own = step?.model && step.usage?.usd === null ? [step.model] : [];
  return [...new Set([...own, ...branches.flatMap(unpricedIn)])];
}

function usageOf({ step, branches }: Shown): { input: number; output: number; usd: number } {
  const own = {
    input: step?.usage?.input ?? 0,
    output: step?.usage?.output ?? 0,
    usd: step?.usage?.usd ?? 0,
  };
  return branches
    .map(usageOf)
    .reduce((a, b) => ({ input: a.input + b.input, output: a.output + b.output, usd: a.usd + b.usd }), own);
}

function labelOf({ kind, name, id, step, by }: Shown): string {
  const pass = /:(\d+)$/.exec(id)?.[1];
  if (kind === "stage") return `${name}${pass ? `, pass ${pass}` : ""}`;
  if (kind === "agent") return name ? `Agent ${name}` : "Agent";
  if (kind === "check") return step?.status === "done" ? "Checked by code" : `Sent back by ${by ?? "code"}`;
  return name || "Model";
}

function Line({ branch, span }: { branch: Shown; span: Span }): JSX.Element {
  const { kind, step, start, end, isLive } = branch;
  const share = (ms: number): string => `${(ms / span.length) * 100}%`;
  const args = (step?.input as { args?: string } | null)?.args;
  const texts = [
    args,
    ...(step?.misses ?? []).map(({ model, error }) => `${model} did not answer: ${error}`),
    step?.text,
  ].filter(Boolean);
  const usage = usageOf(branch);
  const retries = step?.misses.length ?? 0;
  const line = (
    <span class={`line ${kind}`}>
      <span class="row tight grow">
        <span class="name">{labelOf(branch)}</span>
        {isLive && <Badge text="in progress" tone="busy" />}
        {!isLive && step && step.status !== "done" && kind !== "check" && (
          <Badge text={step.status === "unknown" ? "no outcome yet" : step.status} />
        )}
        {retries > 0 && <Badge text={retries === 1 ? "1 retry" : `${retries} retries`} tone="warn" />}
        {step?.fallback && <Badge text="fallback model" tone="warn" />}
      </span>
      <span class="quiet small">
        {[spend(usage, usage.usd > 0 ? unpricedIn(branch) : []), (step || !isLive) && duration(end - start)]
          .filter(Boolean)
          .join(" · ")}
      </span>
      <span class="track wide">
        <span class={step?.status} style={{ left: share(start - span.from), width: share(end - start) }} />
      </span>
    </span>
  );
  if (texts.length === 0) return line;
  return (
    <details>
      <summary>{line}</summary>
      <Scroller label={`${labelOf(branch)}, ${branch.id}`} kind="detail">
        <pre>{texts.join("\n\n")}</pre>
      </Scroller>
    </details>
  );
}
