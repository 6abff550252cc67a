// The verb `doctor` really tries the store, models, servers, mail account, tools and sandbox, whereas `check` only reads files.

import { partsOf } from "../documents/parts.ts";
import type { ModelChoice } from "../harness/engines.ts";
import type { LoadedHarness } from "../harness/harness.ts";
import { messageOf } from "../journal/stops.ts";
import { inspectModel } from "../models/inspect.ts";
import type { Request } from "../models/model.ts";
import { otherHarness } from "../runs/shared-store.ts";
import { serverTools } from "../runs/tools.ts";
import type { Runtime, Setup } from "../runtime/runtime.ts";
import { mailOf, NO_MODEL, validSetup, withStore } from "../runtime/setup.ts";
import { countWorkers } from "../store/workers.ts";
import { sandboxProblem } from "../tools/shell/sandbox-problem.ts";
import { modelsInUse } from "./check.ts";
import type { DoctorResult } from "./interface.ts";

const GREETING: Request = {
  system: "",
  messages: [{ role: "user", content: partsOf("Reply with the word OK.") }],
  tools: [],
};

type Finding = DoctorResult["checks"][number];

export async function doctor(runtime: Runtime): Promise<DoctorResult> {
  const setup = await validSetup(runtime);
  const models = modelsInUse(setup).map(({ choice }) => tryModel(setup, choice));
  const { today } = setup;
  const servers = Object.keys(today.servers).map((server) => tryServer(setup, server));
  const loadCode = async (): Promise<string> =>
    `Loaded ${(await runtime.toolbox.definitions()).map(({ name }) => name).join(", ")}.`;
  const code = today.toolFiles.length > 0 ? [trying("tools", loadCode)] : [];
  const checks = await Promise.all([
    tryStore(setup),
    ...models,
    ...servers,
    ...tryMail(setup),
    ...code,
    trySandbox(today),
  ]);
  if (models.length === 0) checks.push({ name: "model", ok: false, text: NO_MODEL });
  return { ok: checks.every(({ ok }) => ok), checks };
}

async function trying(name: string, work: () => Promise<string>): Promise<Finding> {
  try {
    return { name, ok: true, text: await work() };
  } catch (error) {
    return { name, ok: false, text: messageOf(error) };
  }
}

function tryStore(setup: Setup): Promise<Finding> {
  return trying("store", async () => {
    const context = await withStore(setup);
    const { database } = context;
    await database.transaction(async () => {});
    const workers = database.dialect === "postgres" && `Workers: ${await countWorkers(database, false)}.`;
    return [`${database.name} can be written.`, workers, await otherHarness(context)]
      .filter(Boolean)
      .join(" ");
  });
}

function tryServer(setup: Setup, server: string): Promise<Finding> {
  const { today, toolbox, signal } = setup;
  return trying(`server ${server}`, async () => {
    const tools = await serverTools(setup, today, server, signal);
    const caveat = await (await toolbox.servers()).settleSignIn(server, signal);
    return `It has ${tools.length} tools. ${caveat ?? ""}`.trim();
  });
}

/** Signs in to each server, and opens each mailbox that a job names. It sends nothing and changes nothing. */
function tryMail(setup: Setup): Promise<Finding>[] {
  const { today, signal } = setup;
  const named = [...today.jobs.values()].flatMap(({ forEach }) =>
    forEach?.kind === "mailbox" ? forEach.mailbox : [],
  );
  const paths = [...new Set(named.length > 0 ? named : ["INBOX"])];
  async function tryImap(): Promise<string> {
    for (const path of paths) await (await mailOf(setup)).mailbox(path).stamp(signal);
    return `Signed in, and opened ${paths.join(", ")}.`;
  }
  async function trySmtp(): Promise<string> {
    const isSignedIn = await (await mailOf(setup)).trySmtp(signal);
    return `${isSignedIn ? "Signed in" : "Connected without signing in"}. Nothing was sent.`;
  }
  return [
    ...(today.mail.imap ? [trying("mail imap", tryImap)] : []),
    ...(today.mail.smtp ? [trying("mail smtp", trySmtp)] : []),
  ];
}

/** A missing sandbox counts as a failure only if the harness names a command to run. */
async function trySandbox(harness: LoadedHarness): Promise<Finding> {
  const name = "sandbox";
  if (harness.sandbox === "off")
    return { name, ok: true, text: "It is off: commands can do all that you can." };
  const problem = await sandboxProblem();
  const agents = [harness.plainAgent, ...harness.agents.values()];
  const stages = [...harness.jobs.values()]
    .flatMap((job) => job.stages)
    .filter(({ isSandboxed }) => isSandboxed);
  const isNeeded =
    agents.some(({ tools }) => tools?.includes("Bash")) ||
    stages.some(({ doer }) => doer.kind === "run") ||
    [...agents, ...stages].some(({ checks }) => checks.some(({ kind }) => kind === "command"));
  return {
    name,
    ok: !problem || !isNeeded,
    text: problem ?? "A command ran in it. On Linux it needs bubblewrap, socat and ripgrep.",
  };
}

async function tryModel(setup: Setup, choice: ModelChoice): Promise<Finding> {
  const { folder, signal, models } = setup;
  const name = choice.model;
  if (name.startsWith("script/")) {
    const [problem] = (await inspectModel(choice, { engines: setup.today, folder, env: setup.env })).problems;
    return { name, ok: !problem, text: problem?.message ?? "A script, not a model. Its file loads." };
  }
  const started = performance.now();
  const outcome = await models.call([choice], GREETING, { signal });
  if (outcome.kind !== "answered") return { name, ok: false, text: outcome.error };
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  const price = outcome.usage.usd === null ? " Its price is not known." : "";
  const [{ size }] = await models.profiles([choice]);
  const sized = size === "large" ? "" : ` It is taken for a ${size} model.`;
  return {
    name,
    ok: true,
    text: `Answered in ${seconds} s${outcome.servedBy ? `, as ${outcome.servedBy}` : ""}.${price}${sized}`,
  };
}
