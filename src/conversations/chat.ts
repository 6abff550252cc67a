import type { Agent } from "../harness/harness.ts";
import { commandIn } from "../harness/invoke-skill.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { suggest } from "../harness/problems.ts";
import { requireRun } from "../records/results.ts";
import type { RunInput } from "../records/run-input.ts";
import type { RunResult } from "../records/shown.ts";
import { inputToday, startRunIn } from "../runs/claims.ts";
import { execute } from "../runs/execute.ts";
import { resultOf } from "../runs/result-of.ts";
import { endChatSession } from "../runs/session.ts";
import type { Kind, Runtime, Setup } from "../runtime/runtime.ts";
import { anySetup, validSetup, withStore } from "../runtime/setup.ts";
import { newId } from "../store/ids.ts";
import { newOwner } from "../store/owner.ts";
import { NEWEST } from "../store/runs.ts";
import { addTurn, NO_ENDING, turnsBefore } from "../store/turns.ts";
import { endConversation, runOwedEndings } from "./endings.ts";
import { type ReplyShape, shapeOfReply } from "./reply-shape.ts";
import { isEndPhrase } from "./routing.ts";
import { runTurn } from "./run-turn.ts";

export interface Chat {
  readonly id: string;
  /** The harness's `idle` setting: the minutes of silence after which a conversation ends. */
  readonly idleMinutes: number | null;
  /** Whether the chat has been ended by an end phrase or by `end`. */
  readonly isEnded: boolean;
  say(message: string): Promise<RunResult>;
  /** Ends the chat. Returns the run of the `on-end` job, or null if no ending was due. */
  end(): Promise<RunResult | null>;
}

export interface Addressed {
  agent?: string;
  conversation?: string;
}

export async function ask(
  runtime: Runtime,
  prompt: string,
  to: Addressed & { schema?: object },
): Promise<RunResult> {
  const setup = await checked(runtime, to);
  requireWords(prompt);
  const shape = to.schema && (await shapeOfReply(to.schema));
  await runOwedEndings(runtime);
  const { result } = await takeTurn(setup, prompt, to, null, shape);
  return shape && result.status === "done" ? { ...result, output: await shape.parse(result.output) } : result;
}

export async function chat(runtime: Runtime, { agent, conversation = newId() }: Addressed): Promise<Chat> {
  const { today } = await checked(runtime, { agent, conversation });
  await runOwedEndings(runtime);
  const owner = newOwner();
  let isEnded = false;
  let lastRun: string | undefined;
  async function leave(): Promise<void> {
    const run = lastRun;
    lastRun = undefined;
    if (run) await endChatSession(await anySetup(runtime), conversation, run);
  }
  return {
    id: conversation,
    idleMinutes: today.conversation.idleMinutes ?? null,
    get isEnded() {
      return isEnded;
    },
    say: (message) =>
      runtime.call(async () => {
        if (isEnded) throw new PitwallError("This chat has ended. Open another.");
        runtime.modelPool.wake();
        const to = { agent, conversation };
        const turn = await takeTurn(await checked(runtime, to), requireWords(message), to, owner);
        isEnded = turn.isClosing;
        if (isEnded) await leave();
        else lastRun = turn.result.run;
        return turn.result;
      }),
    end: () =>
      runtime.call(async () => {
        isEnded = true;
        return endConversation(runtime, conversation).finally(leave);
      }),
  };
}

async function checked(runtime: Runtime, { agent, conversation }: Addressed): Promise<Setup> {
  const setup = await validSetup(runtime);
  if (conversation !== undefined && !/^[^\p{Cc}]{1,200}$/u.test(conversation))
    throw new PitwallError("A conversation's id must be one line of 1 to 200 characters.");
  setup.modelsFor(agentNamed(setup, agent));
  return setup;
}

function requireWords(prompt: unknown): string {
  if (typeof prompt === "string" && prompt.trim() !== "") return prompt;
  throw new PitwallError("The prompt is empty. Say what you want to ask.");
}

function agentNamed({ today }: Setup, name: string | undefined): Agent {
  const agent = name === undefined ? today.defaultAgent : today.agents.get(name.normalize());
  if (agent) return agent;
  throw new PitwallError(`There is no agent "${name}". ${suggest(name ?? "", today.agents.keys())}`);
}

async function takeTurn(
  setup: Setup,
  prompt: string,
  { agent, conversation }: Addressed,
  owner: string | null,
  shape?: ReplyShape,
): Promise<{ result: RunResult; isClosing: boolean }> {
  const { today } = setup;
  const command = commandIn(today, prompt);
  if (command?.ok === false) throw new PitwallError(command.problem);
  const context = await withStore(setup);
  const isClosing = !shape && conversation !== undefined && isEndPhrase(today, prompt);
  const input: RunInput<"ask"> = {
    kind: "ask",
    ...inputToday(setup),
    prompt,
    conversation,
    chat: owner ?? undefined,
    isRouted: agent === undefined,
    isClosing,
    schema: shape?.schema,
  };
  const grant = await context.database.transaction(async (sql) => {
    const [last] = conversation === undefined ? [] : await turnsBefore(sql, conversation, NEWEST, 1);
    const before = last === undefined || agent !== undefined ? undefined : await requireRun(sql, last);
    const current = today.agents.get(before?.summary.agent ?? before?.name ?? "") ?? agentNamed(setup, agent);
    const started = await startRunIn(sql, context, current.name, input);
    const ending = today.conversation.onEnd === undefined ? NO_ENDING : null;
    if (conversation !== undefined) await addTurn(sql, { run: started.run, conversation, owner, ending });
    return started;
  });
  const kind: Kind<"ask"> | undefined = shape && { body: (scope, run) => runTurn(scope, run, shape.check) };
  await execute(context, grant, { kind });
  const ending = isClosing ? await endConversation(setup, conversation) : null;
  return { result: ending ?? (await resultOf(setup, grant.run)), isClosing };
}
