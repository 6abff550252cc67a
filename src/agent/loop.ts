// The one loop: ask the model, run its calls, and check its answer.

import type { Checked } from "../checks/contract.ts";
import { refused } from "../checks/contract.ts";
import { type Checking, prepareChecks } from "../checks/run-checks.ts";
import { blobsIn, partsOf, textOfParts } from "../documents/parts.ts";
import type { Agent } from "../harness/harness.ts";
import { print } from "../harness/templates.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked, Misconfigured, messageOf, Unready } from "../journal/stops.ts";
import type { Request, ToolOffer } from "../models/model.ts";
import { whyHeld, withoutFindings } from "../tools/guards.ts";
import { checkAnswer, checksOf } from "./answer.ts";
import { callerOf, guardsOf } from "./caller.ts";
import { helpersOf } from "./helpers.ts";
import { objectionsToStop } from "./hooks-of.ts";
import { Meter } from "./meter.ts";
import { askModel, type Dialogue } from "./respond.ts";
import type { Setting } from "./setting.ts";
import type { Task } from "./task.ts";
import { Toolbelt } from "./toolbelt.ts";
import { Transcript } from "./transcript.ts";
import * as words from "./words.ts";
import { notYet } from "./words.ts";

/** What an agent was given. With its replies and results, that makes its whole transcript. */
export const PROMPT_STEP = "prompt";

/** An agent with no budget of turns gets this many, so that it still ends. */
const DEFAULT_TURNS = 100;
const DEFAULT_ATTEMPTS = 3;

/** Gives the checked answer. Throws `Blocked` when attempts or a budget run out. */
export async function runAgent(scope: Scope, task: Task, outer: Setting): Promise<unknown> {
  const { agent, contract, respond = askModel } = task;
  const preloaded = agent.skills.flatMap((name) => outer.harness.skills.get(name) ?? []);
  const setting = {
    ...outer,
    meter: meterOf(agent, outer.meter).resume(scope.history()),
    skills: [...new Set([...outer.skills, ...preloaded])],
  };
  const helpers = helpersOf(runAgent, setting, agent);
  const belt = await Toolbelt.of(setting, agent, helpers, scope.signal).catch((error) => {
    throw setUpFault(scope, error);
  });
  const order = setting.modelsFor(agent);
  const profiles = await setting.models.profiles(order);
  const request = requestOf(task, belt.offers, setting);
  const guards = guardsOf(setting, agent);
  // A sub-agent's prompt is in its caller's words.
  const instead = () =>
    outer.callers.length > 0 ? whyHeld(guards, textOfParts(task.prompt), false) : undefined;
  const { system, prompt, blobs } = await scope.step(
    "prompt",
    { effect: "none", tag: PROMPT_STEP, instead },
    () => ({
      agent: agent.name,
      system: request.system,
      prompt: textOfParts(task.prompt),
      blobs: blobsIn(task.prompt).length > 0 ? blobsIn(task.prompt) : undefined,
    }),
  );
  // The smallest window of the order, so that a fallback can take over.
  const window = Math.min(...profiles.map((profile) => profile.window));
  const transcript = new Transcript({ ...request, system }, partsOf(prompt, blobs), window, task.earlier);
  const author = callerOf(setting, agent, {
    room: transcript.resultRoom,
    warrant: "author",
    judge: helpers.judge,
  });
  const checking: Checking = {
    variables: {},
    before: {},
    ...task.checking,
    caller: { ...author, guards: [] },
  };
  const speaker = {
    order,
    guards,
    isStreamed: !contract && outer.callers.length + guards.length + checksOf(task).length === 0,
  };
  const use: Dialogue["use"] = (inner, calls) => belt.use(inner, calls, transcript.resultRoom);
  const dialogue: Dialogue = { setting, speaker, profile: profiles[0], transcript, use };
  const allowed = task.attempts ?? agent.attempts ?? DEFAULT_ATTEMPTS;
  await prepareChecks(scope, checksOf(task), checking);

  let objections: string[] = [];
  for (let turn = 1, attempts = 0, stops = 0; ; turn++) {
    const { reply, fault } = await respond(scope, dialogue, objections);
    transcript.add(reply);

    const submit = contract && reply.calls.find(({ tool }) => tool === words.SUBMIT);
    const work = reply.calls.filter((call) => call !== submit);
    const warning = work.length > 0 ? belt.watch(work) : undefined;
    const results = await use(scope, work);
    if (work.length > 0 && !submit) {
      transcript.add({ role: "tool", results });
      const nudge = warning ?? (agent.reflect && turn % agent.reflect === 0 ? words.REFLECT : undefined);
      if (nudge) transcript.add({ role: "user", content: partsOf(nudge) });
      continue;
    }

    const checked: Checked<unknown> = fault
      ? refused(fault)
      : await checkAnswer(scope, submit ? submit.args : reply.text, task, author, {
          ...checking,
          isLenient: task.goesOnUnresolved && attempts + 1 >= allowed,
        });
    let text: string;
    if (checked.ok) {
      const ending = { reply: print(checked.value), stops: stops++, inherited: outer.skills };
      objections = await objectionsToStop(scope, setting, agent, ending);
      if (objections.length === 0) return checked.value;
      text = notYet(objections);
    } else {
      if (++attempts >= allowed) throw outOfAttempts(task, setting, attempts, checked.problems);
      objections = checked.problems;
      text = words.tryAgain(objections);
    }
    if (submit) {
      const refusal = { id: submit.id, tool: submit.tool, content: partsOf(text), failed: true };
      transcript.add({ role: "tool", results: [...results, refusal] });
    } else if (checked.ok) transcript.add({ role: "user", content: partsOf(text) });
    else transcript.refuse(text);
  }
}

/** An agent that has begun keeps its work: blocking the run, or telling its caller, would throw that away. */
function setUpFault(scope: Scope, error: unknown): unknown {
  if (scope.hasRecord) return new Unready(messageOf(error));
  return error instanceof Blocked ? new Misconfigured(error.message) : error;
}

function meterOf(agent: Agent, above: Meter): Meter {
  const turns = agent.budget.turns ?? (above.limits("turns") ? undefined : DEFAULT_TURNS);
  return new Meter(agent.name ? `the agent ${agent.name}` : "the agent", { ...agent.budget, turns }, above);
}

function requestOf(
  { agent, contract, standing = [], system, temperature, draw }: Task,
  offers: ToolOffer[],
  setting: Setting,
): Omit<Request, "messages"> {
  const bySubmit = offers.length > 0;
  const submit =
    contract && bySubmit
      ? [{ name: words.SUBMIT, description: words.SUBMIT_DESCRIPTION, input: contract.schema }]
      : [];
  const owed = contract?.guide
    ? [`${contract.guide}\n${bySubmit ? words.ANSWER_BY_SUBMIT : words.ANSWER_IN_TEXT}`]
    : [];
  return {
    system: system ?? words.systemPrompt(setting, agent, [...standing, ...owed]),
    tools: [...offers, ...submit],
    schema: bySubmit ? undefined : contract?.schema,
    weighs: bySubmit ? undefined : contract?.weighs,
    temperature,
    draw,
  };
}

function outOfAttempts(
  { title }: Task,
  { stage, callers }: Setting,
  attempts: number,
  problems: string[],
): Blocked {
  const more = problems.length > 3 ? ` (And ${problems.length - 3} more.)` : "";
  const who = title ?? (stage && callers.length === 0 ? `The stage ${stage}` : "The agent");
  const told = problems
    .slice(0, 3)
    .map(withoutFindings)
    .map((problem) =>
      problem.length > 1000 ? `${problem.slice(0, 200)} … ${problem.slice(-700)}` : problem,
    );
  return new Blocked(
    `${who} gave no valid answer in ${attempts} ${attempts === 1 ? "attempt" : "attempts"}. The last was told: ${told.join(" ")}${more}`,
  );
}
