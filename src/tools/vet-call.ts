// All that stands between a call and its effect: validate, bind, decide. It is done anew just before each effect.
import type { Guard } from "../harness/harness.ts";
import { nearest } from "../harness/problems.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked, messageOf } from "../journal/stops.ts";
import { decide } from "../policy/decide.ts";
import { within } from "../policy/workspace.ts";
import { readArguments } from "./arguments.ts";
import { breaks, labelled, matching } from "./guards.ts";
import type { Mark } from "./marks.ts";
import type { AnyTool } from "./scoped-tool.ts";
import type { ToolContext } from "./tool.ts";

export interface Call {
  tool: string;
  /** The arguments as the model wrote them, which may not be valid JSON. */
  args: string;
}

/** Who makes a call, and under what. */
export interface Caller {
  tools: AnyTool[];
  guards: Guard[];
  /** Returns the context of a call, with today's rules. Throws if they cannot be read. */
  context(): Promise<Omit<ToolContext, "signal">>;
  /** The run's baseline. It is taken now if the tool needs it, or if a later one will. */
  baseline(isNeeded: boolean): Promise<unknown>;
  /** What the `judge` rules find wrong. Throws if no judge answered. */
  judge(scope: Scope, subject: string): Promise<string[]>;
  redact(text: string): string;
}

/** What a call has already been through. */
export interface Passed {
  judged: boolean;
  /** The text that a person approved. */
  approved?: string;
}

export type Vetted =
  | { kind: "refused"; text: string }
  | { kind: "judge"; subject: string }
  | { kind: "ask"; text: string }
  | { kind: "go"; args: never; context: ToolContext; flags: Mark[] };

export async function vetCall(
  call: Call,
  caller: Caller,
  passed: Passed,
  signal: AbortSignal,
): Promise<Vetted> {
  const tool = caller.tools.find(({ name }) => name === call.tool);
  if (!tool) return { kind: "refused", text: noSuchTool(call.tool, caller.tools) };
  const context: ToolContext = { ...(await caller.context()), signal };
  try {
    return await vet(tool, call, caller, passed, context);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof Blocked) throw error;
    return { kind: "refused", text: messageOf(error) };
  }
}

async function vet(
  tool: AnyTool,
  call: Call,
  caller: Caller,
  passed: Passed,
  context: ToolContext,
): Promise<Vetted> {
  const given = await readArguments(call.args, tool.input, context.bound[tool.name]);
  if (!given.ok) return { kind: "refused", text: given.problem };
  const guards = tool.effect === "none" ? [] : caller.guards;
  const flagged = matching(guards, "flag", given.value);
  const args = { ...withLabel(tool, given.value, flagged), ...context.bound[tool.name] } as never;

  const plan = await tool.plan?.(args, context);
  const acts = plan?.acts ?? [];
  const isFree = tool.isFree === true || (context.warrant === "author" && !tool.asksInStages);
  const decision = await decide(context.policy, { tool: tool.name, acts, isFree });
  if (decision.verdict === "deny") return { kind: "refused", text: `Denied. ${decision.reason}` };
  if (tool.effect !== "none") context.baseline = await caller.baseline(tool.needsBaseline ?? false);

  const written = acts.flatMap((act) =>
    act.kind === "write" ? (within(context.policy.workspace, act.path) ?? act.path) : [],
  );
  const isAsked = decision.verdict === "ask" || !!plan?.needsApproval || passed.approved !== undefined;
  const isShown = isAsked || (guards.length > 0 && written.length > 0);
  const shown = isShown ? await plan?.show?.() : undefined;
  // Two harmless edits can together write what neither holds, so the lines that a file gains count too.
  const gained = written.length > 0 ? (shown?.match(/(?<=^\+)(?!\+\+ ).*/gm)?.join("\n") ?? "") : "";
  const [broken] = [...matching(guards, "avoid", given.value), ...matching(guards, "avoid", gained)];
  if (broken !== undefined) return { kind: "refused", text: `Refused. ${breaks(broken)}` };

  const description = caller.redact(`${tool.name}\n${shown ?? JSON.stringify(args, null, 2)}`);
  if (!passed.judged && guards.some(({ kind }) => kind === "judge"))
    return { kind: "judge", subject: description };
  if (isAsked) {
    const text = labelled(description, flagged);
    if (text !== passed.approved) return { kind: "ask", text };
    context.warrant = "person";
  }
  const flags = flagged.map((rule): Mark => ({ kind: "flag", rule, on: written[0] ?? tool.name }));
  return { kind: "go", args, context, flags };
}

/** Only prose can carry a label without being broken by it. */
function withLabel(tool: AnyTool, args: Record<string, unknown>, rules: string[]): Record<string, unknown> {
  const isProse = tool.name === "Write" && /\.(md|txt)$/i.test(String(args.file_path));
  return isProse ? { ...args, content: labelled(String(args.content), rules) } : args;
}

function noSuchTool(name: string, tools: AnyTool[]): string {
  const near = nearest(
    name,
    tools.map((tool) => tool.name),
  ).slice(0, 3);
  return `You have no tool named ${name}. ${near.length > 0 ? `The nearest are: ${near.join(", ")}.` : "You have no tools."}`;
}
