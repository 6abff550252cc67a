// The harness's author wrote a source's calls, so they need no `allow` rule. `deny` and `ask` rules still apply.

import { checkBindings } from "../agent/toolbelt.ts";
import type { LoadedHarness } from "../harness/harness.ts";
import { suggest } from "../harness/problems.ts";
import { serverOf } from "../harness/tool-names.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import type { Policy } from "../policy/policy.ts";
import type { StoredRun } from "../records/summary.ts";
import { policyOf } from "../runs/policy.ts";
import { serverTools } from "../runs/tools.ts";
import { validToday } from "../runtime/harnesses.ts";
import type { Context, Setup } from "../runtime/runtime.ts";
import { secretsOf } from "../runtime/secrets.ts";
import { mailOf } from "../runtime/setup.ts";
import { Cancelled } from "../store/lease.ts";
import type { McpTool } from "../tools/mcp/servers.ts";
import { type Caller, type Vetted, vetCall } from "../tools/vet-call.ts";
import { fileReader } from "./read-files.ts";
import type { Access, ItemSource } from "./source.ts";

/** `within` is the job's run. Without it nobody can be asked, and a call that needs approval is refused. */
export async function accessFor(
  setup: Context,
  { calls = [] }: ItemSource,
  within?: { scope: Scope; harness: LoadedHarness; run: StoredRun },
): Promise<Access> {
  const harness = within?.harness ?? setup.today;
  const signal = within?.scope.signal ?? setup.signal;
  const { plainAgent } = harness;

  async function vet(name: string, args: object, isApproved: boolean): Promise<Vetted & { tool: McpTool }> {
    const tools = await serverTools(setup, harness, serverOf(name) ?? "", signal);
    const tool = tools.find((each) => each.name === name);
    const names = tools.map((each) => each.name);
    if (!tool) throw new Blocked(`"for-each" calls ${name}, which its server lacks. ${suggest(name, names)}`);
    checkBindings(plainAgent, [tool]);
    // The author wrote the arguments, so only the server checks their types.
    const caller = { ...authorIn(setup, harness), tools: [{ ...tool, input: { type: "object" } }] };
    const call = { tool: name, args: JSON.stringify(args) };
    const first = await vetCall(call, caller, { judged: false }, signal);
    if (first.kind !== "ask" || !isApproved) return { ...first, tool };
    return { ...(await vetCall(call, caller, { judged: false, approved: first.text }, signal)), tool };
  }

  // The arguments of each read are not known yet, so one approval covers this run's listing and reading.
  const vetted = await Promise.all(calls.map(({ tool, args }) => vet(tool, args, false)));
  const isAsked = within !== undefined && vetted.some(({ kind }) => kind === "ask");
  if (isAsked) {
    const lines = calls.map(
      ({ tool, args }) => `${tool} ${JSON.stringify({ ...args, ...plainAgent.bind[tool] })}`,
    );
    const text = `The job ${within.run.name} will list its items, and read each new one, with:\n${lines.join("\n")}`;
    const answer = await within.scope.ask("approval", { kind: "approval", text });
    if (answer.decision !== "approved")
      throw new Cancelled(`${answer.by} rejected the listing of items. ${answer.text}`.trim());
  }

  return {
    workspace: setup.workspace,
    database: setup.database,
    jobs: setup.today.jobs,
    signal,
    mail: () => mailOf(setup),
    read: fileReader(setup, within?.run.id ?? "", signal),
    notice: (text) => within && setup.events.notice(text, within.run.id),
    // The results are not journalled. A listing must be fresh after a pause, and a file belongs to its item's own run.
    async call(name, args) {
      const call = await vet(name, args, isAsked);
      if (call.kind === "go") return call.tool.call(call.args, signal);
      throw new Blocked(
        `"for-each" calls ${name}. ${call.kind === "refused" ? call.text : "It needs approval."}`,
      );
    },
  };
}

function authorIn(setup: Setup, harness: LoadedHarness): Omit<Caller, "tools"> {
  const policy = async (): Promise<Policy> =>
    policyOf(setup, harness, (await validToday(setup.harnesses)).harness, []);
  const redact = (text: string): string => secretsOf(setup).reply(text);
  const { bind: bound } = harness.plainAgent;
  const fixed = { env: setup.env, redact, room: 0, warrant: "author", bound, baseline: null } as const;
  return {
    guards: [],
    redact,
    judge: async () => [],
    baseline: async () => null,
    context: async () => ({ ...fixed, policy: await policy(), notice: setup.events.notice }),
  };
}
