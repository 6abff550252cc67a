// This is the body of an `ask` run, which answers one message, either alone or as a turn of a conversation.
import { realpathSync } from "node:fs";
import type { Earlier } from "../agent/earlier.ts";
import { hooksOf } from "../agent/hooks-of.ts";
import { runAgent } from "../agent/loop.ts";
import type { Setting } from "../agent/setting.ts";
import { fromHooks } from "../agent/words.ts";
import type { Contract } from "../checks/contract.ts";
import { jsonContract } from "../checks/json.ts";
import { changedNow } from "../checks/run-checks.ts";
import { partsOf } from "../documents/parts.ts";
import type { Agent, LoadedHarness } from "../harness/harness.ts";
import { invokeSkill } from "../harness/invoke-skill.ts";
import { print } from "../harness/templates.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked, messageOf } from "../journal/stops.ts";
import type { CapturedTurn } from "../learning/capture.ts";
import { knowledgeFor } from "../learning/knowledge.ts";
import { estimateTokens } from "../models/tokens.ts";
import { requireRun } from "../records/results.ts";
import { briefed, endSession, startSession, withHooks } from "../runs/session.ts";
import { needsBaseline, trackingChanges } from "../runs/setting-of-run.ts";
import type { RunContext } from "../runtime/runtime.ts";
import { readBaseline } from "../store/runs.ts";
import { turnsBefore } from "../store/turns.ts";
import { fire, occasionOf } from "../tools/hooks/fire.ts";
import { saidIn } from "./read-turn.ts";
import { route } from "./routing.ts";
import { exchangeOf } from "./transcript.ts";

/** No window holds more turns than this, so earlier ones are not even listed. */
const MOST_TURNS = 100_000;

/** `check` takes the place of the check against the run's stored schema. */
export async function runTurn(
  scope: Scope,
  context: RunContext<"ask">,
  check?: Contract["check"],
): Promise<unknown> {
  const { run, input, harness, summary } = context;
  const { prompt, conversation, date } = input;
  if (input.isClosing) return null;
  const current = agentOf(harness, run.name);
  const agent = input.isRouted ? await route(scope, harness, current, prompt) : current;
  summary.agent = agent.name;
  const where = { project: realpathSync.native(context.folder), session: conversation ?? run.id };
  const invoked = invokeSkill(harness, agent, prompt, where);
  if (!invoked.ok) throw new Blocked(invoked.problem);
  const { skill, fork } = invoked.value;
  const hasEnding = conversation !== undefined && harness.conversation.onEnd !== undefined;
  const plain = trackingChanges(context, hasEnding || needsBaseline(harness, [agent, fork ?? agent]));
  const hooked = withHooks({ ...plain, skills: skill ? [skill] : [] });

  const runs =
    conversation === undefined ? [] : await turnsBefore(context.database, conversation, run.id, MOST_TURNS);
  const setting = briefed(hooked, await joinSession(scope, context, hooked, agent, runs.at(-1)));
  const notes = await submit(scope, context, setting, agent);

  const said = await readBack(context, agent, runs);
  // Earlier prompts are expanded too, because a skill that asked a question needs its instructions for the answer.
  const earlier = said.map((exchange) => {
    const started = invokeSkill(harness, agent, exchange.prompt, where);
    return started.ok && !started.value.fork ? { ...exchange, prompt: started.value.prompt } : exchange;
  });
  // A follow-up such as "and their terms?" names its subject only in the message before.
  const knowledge = await knowledgeFor(agent, `${prompt}\n${said.at(-1)?.prompt ?? ""}`, setting);
  const task = {
    agent: fork ?? agent,
    earlier: fork ? [] : earlier,
    prompt: partsOf([knowledge, invoked.value.prompt, fromHooks(notes)].filter(Boolean).join("\n\n")),
    contract: input.schema && { ...jsonContract(input.schema), ...(check && { check }) },
    checking: { variables: {}, before: summary.progress.before },
  };
  const answer = await runAgent(scope, task, { ...setting, callers: fork ? [agent] : [] });
  const reply = print(answer);
  summary.output = input.schema ? answer : reply;
  context.events.tell({ type: "reply", run: run.id, agent: agent.name, text: reply });

  if (hasEnding && (await readBaseline(context.database, run.id)))
    summary.changed = await changedNow(scope, () => setting.policy([]), setting.baseline);
  if (harness.conversation.capture.length > 0)
    await captureFrom(scope, plain, { agent, prompt, reply, date });
  if (input.chat === undefined) await endSession(scope, setting, agent);
  return summary.output;
}

/** Reads a conversation's turns from the newest back, until they would more than fill the model's window. */
async function readBack(
  { database, models, modelsFor }: RunContext,
  agent: Agent,
  runs: string[],
): Promise<Earlier> {
  let room = runs.length > 0 ? (await models.profiles(modelsFor(agent)))[0].window : 0;
  const said: Earlier = [];
  for (const id of runs.toReversed()) {
    const exchange = exchangeOf(await saidIn(database, id));
    said.push(exchange);
    room -= estimateTokens(exchange.prompt + exchange.reply);
    if (room < 0 && said.length > 1) break;
  }
  return said.reverse();
}

/** Returns what the SessionStart hooks said. Later turns of the same chat or conversation keep that text. */
async function joinSession(
  scope: Scope,
  { database, input: { chat }, summary }: RunContext<"ask">,
  setting: Setting,
  agent: Agent,
  last: string | undefined,
): Promise<string[]> {
  if (!hooksOf(setting, agent)?.all.some(({ event }) => event === "SessionStart")) return [];
  // This read is recorded as a step, because the previous turn may still be running and changing its summary.
  const before = await scope.step("session", { effect: "none" }, async () =>
    last === undefined ? null : ((await requireRun(database, last)).summary.session ?? null),
  );
  const goesOn = chat !== undefined && before?.chat === chat;
  const told = goesOn ? [] : await startSession(scope, setting, agent, before ? "resume" : "startup");
  summary.session = { chat, told: told.length > 0 ? told : (before?.told ?? []) };
  return summary.session.told;
}

/** Returns what the UserPromptSubmit hooks add. A message that they refuse reaches no model, now or in later turns. */
async function submit(
  scope: Scope,
  { input, summary }: RunContext<"ask">,
  setting: Setting,
  agent: Agent,
): Promise<string[]> {
  const occasion = occasionOf("UserPromptSubmit", "", { prompt: input.prompt });
  const hooks = hooksOf(setting, agent);
  if (hooks?.all.some(({ event }) => event === occasion.event)) summary.isRefused = true;
  const { blocks, context } = await fire(scope, hooks, occasion);
  if (blocks.length > 0) throw new Blocked(`A hook refused this message. ${blocks.join(" ")}`);
  summary.isRefused = undefined;
  return context;
}

/** The person already has the reply, so an error in capture is only reported and does not fail the run. */
async function captureFrom(scope: Scope, context: RunContext<"ask">, exchange: CapturedTurn): Promise<void> {
  await context.save();
  try {
    const { capture } = await import("../learning/capture.ts");
    await capture(scope, context, exchange);
  } catch (error) {
    scope.signal.throwIfAborted();
    context.tell({ type: "notice", text: `Nothing was captured from this reply. ${messageOf(error)}` });
  }
}

function agentOf(harness: LoadedHarness, name: string): Agent {
  const agent = name === "" ? harness.plainAgent : harness.agents.get(name);
  if (!agent)
    throw new Blocked(`The harness no longer has the agent ${name}. Put it back, or cancel this run.`);
  return agent;
}
