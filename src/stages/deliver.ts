// An agent delivers its stage's artifact in one of two ways: it writes the file, or else code saves its reply there.
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Setting } from "../agent/setting.ts";
import type { Task } from "../agent/task.ts";
import { refused } from "../checks/contract.ts";
import type { Review } from "../checks/findings.ts";
import { type Checking, checkText } from "../checks/run-checks.ts";
import type { Stage } from "../harness/harness.ts";
import type { Scope } from "../journal/scope.ts";
import { callTool } from "../tools/call-tool.ts";
import { write } from "../tools/files/write.ts";
import type { AnyTool } from "../tools/scoped-tool.ts";
import type { Caller } from "../tools/vet-call.ts";
import { type Artifact, readArtifact, takeArtifact } from "./artifact.ts";
import * as words from "./words.ts";
import { agentOf, authorOf } from "./work.ts";

/** The stage's output is the text that the agent wrote, but a review's output stays its findings. */
export function takingFile({ owes }: Stage, artifact: Artifact, { workspace }: Setting): Task["deliver"] {
  return async (scope, answer) => {
    const taken = await takeArtifact(scope, artifact, workspace);
    if (!taken.ok) return taken;
    return {
      ok: true,
      value: { output: owes.kind === "findings" ? answer : taken.value, text: taken.value },
    };
  };
}

/** A reply that is to be appended is not saved here, because it could not be taken back if a later check failed. */
export function savingReply(
  stage: Stage,
  artifact: Artifact,
  setting: Setting,
  { checking, isSentBack }: { checking: Checking; isSentBack: boolean },
): Task["deliver"] {
  const checks = [...agentOf(stage, setting).checks, ...stage.checks];
  return async (scope, answer) => {
    const text = stage.owes.kind === "findings" ? words.findingsAsFile(answer as Review) : String(answer);
    if (text === "") return refused(words.leftEmpty(artifact.path));
    if (artifact.append) return { ok: true, value: { output: answer, text } };
    if (isSentBack && text === artifact.before?.trim()) return refused(words.notChanged(artifact.path));
    // The text is checked before it is saved, so that nobody is asked to approve a file that will then fail.
    const flaws = await checkText(scope, checks, text, checking);
    if (flaws.length > 0) return refused(...flaws);
    const refusal = await saveReply(scope, artifact, text, authorOf(stage, setting));
    return refusal ? refused(refusal) : { ok: true, value: { output: answer, text } };
  };
}

/** Saves the reply of an agent that has no tool to write. Returns the reason if a rule or a person refuses that. */
export async function saveReply(
  scope: Scope,
  { path, append }: Artifact,
  text: string,
  author: Caller,
): Promise<string | undefined> {
  const call = { tool: write.name, args: JSON.stringify({ file_path: path, content: `${text.trim()}\n` }) };
  const context: Caller["context"] = async () => ({ ...(await author.context()), bound: {} });
  const saved = await callTool(scope, call, {
    ...author,
    context,
    guards: [],
    tools: [append ? appender : write],
  });
  return saved.failed ? words.notSaved(path, saved.text) : undefined;
}

/** This tool appends in a single write, so that parallel runs do not lose each other's text. */
const appender: AnyTool = {
  ...write,
  effect: "once",
  plan: ({ file_path, content }: { file_path: string; content: string }, { policy }) => ({
    acts: [{ kind: "write", path: join(policy.workspace, file_path) }],
    show: async () => `Add to the end of ${file_path}:\n${content}`,
  }),
  async run({ file_path, content }: { file_path: string; content: string }, { policy }) {
    const file = join(policy.workspace, file_path);
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(
      file,
      /[^\n]$/.test(readArtifact(policy.workspace, file_path) ?? "") ? `\n${content}` : content,
    );
    return `Added to ${file_path}.`;
  },
};
