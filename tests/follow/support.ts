import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { recordDecision } from "../../src/results/decide-shown.ts";
import { sheetOf } from "../../src/results/sheet.ts";
import { rounds, scoring, screening } from "../serve/support.ts";
import { front, mocked, RESUME } from "../support/harness.ts";

export const resume = (name) => RESUME.replace("Ada Okafor", name);

export const DRAFT = `tool: Draft
args: { to: "{{ item.mail.from | default: 'ada@example.com' }}", subject: Hello, body: "It is {{ result.decision }}." }`;

export const taking = (when = "result.decision != nil", keys = DRAFT, body = "") =>
  front(`for-each: { results: screen, when: '${when}' }\nwatch: true\n${keys}`, body);

/** The screener's job beside other files. `other` answers each request that is not for a score. */
export async function screener(files, other = () => "Done.", keys = undefined) {
  const answer = (request) => (request.text.includes("Score it.") ? scoring(request) : other(request));
  const made = await mocked({ ...screening(), ...files }, answer, keys);
  const server = rounds(made.root);
  const rowOf = async (key, job = "screen") =>
    (await made.harness.results(job)).results.find((row) => row.key === key && !row.superseded);
  async function decide(verdict, key = "inbox/ada.txt", note = "") {
    const { run } = await rowOf(key);
    const seen = (await sheetOf(server.runtime, run)).decisions.length;
    await recordDecision(server.runtime, run, { verdict, note, by: "Maya", seen });
  }
  const runsOf = async (job) => (await made.harness.runs()).filter(({ name }) => name === job);
  const read = (path) => readFileSync(join(made.root, path), "utf8");
  const drafts = () =>
    existsSync(join(made.root, "drafts"))
      ? readdirSync(join(made.root, "drafts")).map((name) => read(`drafts/${name}`))
      : [];
  return { ...made, server, rowOf, decide, runsOf, read, drafts };
}
