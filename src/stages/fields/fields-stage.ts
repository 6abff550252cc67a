// A stage with `fields` reads an item whole or, if the item or one of its lists is long, in parts.
import { checksOf } from "../../agent/answer.ts";
import { runAgent } from "../../agent/loop.ts";
import type { Setting } from "../../agent/setting.ts";
import type { Task } from "../../agent/task.ts";
import { type Extraction, optionsOf, outputOf } from "../../checks/fields/contract.ts";
import type { Form } from "../../checks/fields/form.ts";
import { proverOf } from "../../checks/fields/prove.ts";
import { joinLists } from "../../checks/fields/records.ts";
import { prepareChecks } from "../../checks/run-checks.ts";
import { type Document, plainDocument } from "../../documents/document.ts";
import { textShower } from "../../documents/shown-text.ts";
import type { Owed, Stage } from "../../harness/harness.ts";
import { CONFIDENCE, SURE } from "../../harness/trust.ts";
import type { Scope } from "../../journal/scope.ts";
import { leaveMark } from "../../tools/marks.ts";
import type { StageAnswer } from "../judgement.ts";
import { ofTheWhole, readParts } from "../long/parts.ts";
import { passagesAround } from "../long/passages.ts";
import { type InParts, partsIfLong } from "../long/room.ts";
import { NO_PAGES, pagesFor } from "../pages.ts";
import type { Reading } from "../reading.ts";
import { confidenceIn } from "../scoring/confidence.ts";
import { levelsIn } from "../scoring/levels.ts";
import { profileFor } from "../scoring/method.ts";
import { handedOn, instructionsOf } from "../stage-prompt.ts";
import { holdToChecks, vote } from "../voting.ts";
import { sentBack } from "../words.ts";
import { agentOf, checkingOf, type Work } from "../work.ts";
import { checkedText, type Gathered, partTask, type Reader, wholeTask } from "./fields-task.ts";
import { countVotes } from "./votes.ts";
import * as words from "./words.ts";

/** With its quotes, a list takes about four times the tokens of its rows, and a reply must hold them all. */
const LIST_PART = { tokens: 1500, share: 0.3 };

export async function runFieldsStage(
  scope: Scope,
  stage: Stage,
  { fields, votes }: Owed & { kind: "fields" },
  work: Work,
  setting: Setting,
  readings: Reading[],
): Promise<StageAnswer> {
  const document = work.item?.document ?? plainDocument("");
  const returned = work.progress.returned[stage.name];
  const previous = returned?.previous
    ? { ...returned.previous, evidence: undefined, [CONFIDENCE]: undefined, [SURE]: undefined }
    : undefined;
  const agent = agentOf(stage, setting);
  const form = await scope.step<Form>("form", { effect: "none" }, async () => {
    const { size, isLocal } = await profileFor(agent, setting);
    return size !== "large" && isLocal ? "bare" : "quoted";
  });
  const reader: Reader = {
    stage,
    work,
    agent,
    fields,
    prover: proverOf(document, form),
    show: textShower(document, false),
    instructions: await instructionsOf(stage, work),
    handedOn: [...handedOn(stage, work, readings), returned && sentBack(previous, returned.findings)],
    checking: checkingOf(stage, work, setting),
  };
  const hasLists = fields.some(({ type }) => type === "each");
  const bare = wholeTask({ ...reader, show: () => "" }, NO_PAGES);
  const { long } = await scope.step("method", { effect: "none" }, async () => ({
    long: await partsIfLong(document.text, reader.show(), bare, setting, hasLists ? LIST_PART : undefined),
  }));
  const gathered = long && (await gather(scope, reader, document, long, setting));
  const task = wholeTask(reader, await pagesFor(scope, stage, work, setting, !!long), gathered);

  let extract: Extraction;
  if (gathered?.view.spans.length === 0)
    extract = await checked(scope, reader, task, {
      values: {},
      lists: gathered.lists,
      unproven: [],
      lacking: [],
    });
  else if (votes === 1) extract = (await runAgent(scope, task, setting)) as Extraction;
  else extract = await checked(scope, reader, task, await readByVotes(scope, reader, task, votes, setting));
  await tellUnproven(scope, extract.unproven);
  const output = outputOf(fields, extract);
  const levels = levelsIn(ofTheWhole(scope.history()));
  const choices = fields
    .filter(optionsOf)
    .map(({ name }) => [name, confidenceIn(levels[name], output[name])]);
  if (choices.length === 0) return { output };
  return { output: { ...output, [CONFIDENCE]: Object.fromEntries(choices), [SURE]: null } };
}

/** Code joins the lists of the parts. The other values may differ between parts, so their passages are gathered. */
async function gather(
  scope: Scope,
  reader: Reader,
  document: Document,
  { parts, room }: InParts,
  setting: Setting,
): Promise<Gathered> {
  const extracts = await readParts(scope, parts, (inner, part, number) => {
    const view = { spans: [part], note: words.onePart(number, parts.length) };
    return runAgent(inner, partTask(reader, view), setting) as Promise<Extraction>;
  });
  for (const [index, { unproven }] of extracts.entries())
    await tellUnproven(
      scope,
      unproven.map((path) => `${path} in part ${index + 1}`),
    );
  const names = Object.keys(extracts[0]?.lists ?? {});
  const lists = Object.fromEntries(
    names.map((name) => [name, joinLists(extracts.map((one) => one.lists[name] ?? []))]),
  );
  // If room is short, the start and the end of an item are the likeliest to speak of the whole.
  const fromEdges = extracts
    .map((one, index) => ({ one, depth: Math.min(index, extracts.length - 1 - index) }))
    .sort((a, b) => a.depth - b.depth);
  const quotes = fromEdges.flatMap(({ one }) => Object.values(one.values).map(({ evidence }) => evidence));
  const { spans, left } = passagesAround(document, quotes, room);
  if (left > 0)
    await leaveMark(scope, {
      kind: "gap",
      text: `The item's parts gave more evidence than the model's window holds, so ${left} of the passages were not weighed.`,
    });
  return { view: { spans, note: words.gathered(parts.length) }, lists };
}

/** Each vote must prove its values. Only the answer that is made from them is held to the stage's checks. */
async function readByVotes(
  scope: Scope,
  reader: Reader,
  task: Task,
  votes: number,
  setting: Setting,
): Promise<Extraction> {
  const temperature = (await profileFor(reader.agent, setting)).sampling.varied;
  const unchecked = { ...task, agent: { ...task.agent, checks: [] }, checks: [], temperature };
  const tasks = Array.from({ length: votes }, (_, draw) => ({ ...unchecked, draw }));
  return vote<Extraction>(scope, tasks, setting, (answers, weighed) =>
    countVotes(answers, reader.fields, weighed),
  );
}

/** Returns an answer that code has put together, if it passes the stage's checks. */
async function checked(
  scope: Scope,
  { stage, fields, checking }: Reader,
  task: Task,
  extract: Extraction,
): Promise<Extraction> {
  await prepareChecks(scope, checksOf(task), checking);
  await holdToChecks(
    scope,
    checkedText(fields, extract),
    task,
    checking,
    `The stage ${stage.name} did not pass.`,
  );
  return extract;
}

async function tellUnproven(scope: Scope, paths: string[]): Promise<void> {
  if (paths.length > 0)
    await leaveMark(scope, {
      kind: "gap",
      text: `No quote proved what the model gave for ${paths.join(", ")}, so it is left empty.`,
    });
}
