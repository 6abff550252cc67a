import { realpathSync } from "node:fs";
import type { Meter } from "../agent/meter.ts";
import type { Setting } from "../agent/setting.ts";
import type { Agent, Job, LoadedHarness } from "../harness/harness.ts";
import type { LoadedFolder } from "../harness/load-folder.ts";
import { conversationOf, itemIn, type RunInput } from "../records/run-input.ts";
import { type Harnesses, validToday } from "../runtime/harnesses.ts";
import type { Context } from "../runtime/runtime.ts";
import { secretsOf } from "../runtime/secrets.ts";
import { readBlob, saveBlob } from "../store/blobs.ts";
import type { Lease } from "../store/lease.ts";
import { noteReader } from "../store/links.ts";
import { readBaseline, setBaseline } from "../store/runs.ts";
import { reaches } from "../trust/evidence.ts";
import { standingsOf } from "../trust/learned.ts";
import { agentsBelow } from "./cast.ts";
import { policyOf } from "./policy.ts";
import { toolsNamed } from "./tools.ts";

interface Begun {
  lease: Lease;
  /** The harness as it was when the run began. */
  harness: LoadedHarness;
  meter: Meter;
  input: RunInput;
}

export function settingOfRun(context: Context, { lease, harness, meter, input }: Begun): Setting {
  const { workspace, env, models, modelsFor, database } = context;
  const [session, item] = [conversationOf(input) ?? lease.run, itemIn(input)?.key ?? null];
  let baseline: Promise<unknown> | undefined;
  async function takeBaseline(): Promise<unknown> {
    const stored = await readBaseline(database, lease.run);
    if (stored) return stored;
    const { snapshot } = await import("../tools/git/changes.ts");
    const taken = await snapshot({ workspace, harness: realpathSync.native(context.folder) });
    await lease.write((sql) => setBaseline(sql, lease.run, taken));
    return taken;
  }
  return {
    ...{ workspace, session, env, models, modelsFor, harness, meter },
    ...{ stage: null, callers: [], skills: [], granted: [], isSandboxed: true },
    briefing: { text: harness.briefing, files: harness.context, guards: harness.rules.guards },
    blobs: {
      put: (bytes) => lease.write((sql) => saveBlob(sql, lease.run, bytes), { repeatable: true }),
      get: (hash) => readBlob(database, hash),
    },
    async resultsOf(job) {
      const table = await context.resultsOf(job);
      const noteReading = (): Promise<void> =>
        lease.write((sql) => noteReader(sql, lease.run, job), { repeatable: true });
      return table && { ...table, read: () => noteReading().then(table.read) };
    },
    async isSure(name, judge, confidence) {
      const job = context.today.jobs.get(name);
      return !!job && reaches(await standingsOf(database, job), judge, confidence);
    },
    tell: (activity) => context.events.tell({ ...activity, run: lease.run, item }),
    redact: (text) => secretsOf(context).reply(text),
    tools: (names, delegate, signal) =>
      toolsNamed(context, harness, names, { delegate, lease, session, item: itemIn(input) }, signal),
    policy: async (agents, skills) =>
      policyOf(context, harness, (await justNow(context.harnesses)).harness, agents, skills),
    async baseline(isNeeded) {
      if (!isNeeded) return null;
      baseline ??= takeBaseline();
      return baseline;
    },
  };
}

const looks = new WeakMap<Harnesses, Promise<LoadedFolder>>();

/** Returns today's harness. Calls within one turn of the event loop share one check of the harness's files. */
function justNow(harnesses: Harnesses): Promise<LoadedFolder> {
  const look = looks.get(harnesses) ?? validToday(harnesses);
  if (!looks.has(harnesses)) setImmediate(() => looks.delete(harnesses));
  looks.set(harnesses, look);
  return look;
}

/** Makes the run take a snapshot of the workspace just before its first effect. A run that only reads takes none. */
export function trackingChanges<Within extends Setting>(setting: Within, isWanted: boolean): Within {
  return isWanted ? { ...setting, baseline: () => setting.baseline(true) } : setting;
}

/** Returns whether any part of the run may need to know which files the run has changed. */
export function needsBaseline(harness: LoadedHarness, agents: Agent[], job?: Job): boolean {
  const reached = agentsBelow(harness, agents);
  const checks = [...reached, ...(job?.stages ?? [])].flatMap((part) => part.checks);
  const tools = [
    ...reached.flatMap((agent) => agent.tools ?? "Commit"),
    ...(job?.stages ?? []).flatMap(({ doer }) => (doer.kind === "tool" ? doer.tool : [])),
  ];
  return (
    !!job?.tracksChanges ||
    tools.includes("Commit") ||
    tools.includes("Push") ||
    checks.some(({ kind }) => kind === "committed")
  );
}
