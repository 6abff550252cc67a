// This file proposes a tag for each advisory rule. A model chooses the tag, and code tries it and writes it in.

import { askAside } from "../agent/aside.ts";
import { objectSchema, refused, SOME_TEXT } from "../checks/contract.ts";
import type { Sentence } from "../harness/harness.ts";
import { pattern } from "../harness/keys.ts";
import { parseMarkdown, walk } from "../harness/markdown.ts";
import { suggest } from "../harness/problems.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { namesTool, parsePattern } from "../policy/parse-pattern.ts";
import type { Proposer } from "../proposals/proposal.ts";
import { gradeRules } from "../runs/grade-rules.ts";
import type { RunContext } from "../runtime/runtime.ts";
import { plain } from "../tools/files/rewrite.ts";
import * as words from "./words.ts";

interface Hardening {
  setting: RunContext;
  proposer: Proposer;
  tools: string[];
}

interface Choice {
  why: string;
  tag: "deny" | "ask" | "avoid" | "flag" | "judge" | "none";
  value: string;
  breaks: string;
  keeps: string;
}

/** `tag` is null where none can hold the rule. */
interface Outcome {
  tag: string | null;
  text: string;
}

const TEXT = { type: "string" };
const SCHEMA = objectSchema({
  why: SOME_TEXT,
  tag: { type: "string", enum: ["deny", "ask", "avoid", "flag", "judge", "none"] },
  value: TEXT,
  breaks: TEXT,
  keeps: TEXT,
});

/** Returns a line for each rule. A file gets one proposal, since a second would be stale once the first is accepted. */
export async function hardenRules(scope: Scope, hardening: Hardening): Promise<string[]> {
  const { setting, proposer } = hardening;
  const { harness } = setting;
  const all = [harness, ...harness.agents.values()].flatMap(({ rules }) => rules.advisory);
  const rules = [...new Map(all.map((rule) => [`${rule.file}:${rule.line}`, rule])).values()];
  const rejected = (await proposer.earlier("harden")).flatMap(({ proposal, ruling }) =>
    ruling?.decision === "rejected" ? proposal.detail : [],
  );
  const lines: string[] = [];
  for (const file of new Set(rules.map((rule) => rule.file))) {
    const before = await scope.step("file", { effect: "none" }, () => proposer.read(file) ?? "");
    const tagged: (Sentence & { tag: string; text: string })[] = [];
    for (const rule of rules.filter((each) => each.file === file)) {
      const { tag, text } = await chooseTag(scope, hardening, rule, before);
      const isRejected = rejected.includes(`${rule.sentence} ${tag}`);
      lines.push(
        `${file}:${rule.line}: "${rule.sentence}" ${isRejected ? `A person has rejected \`${tag}\` for it.` : text}`,
      );
      if (tag !== null && !isRejected) tagged.push({ ...rule, tag, text });
    }
    if (tagged.length === 0) continue;
    const text = tagged.reduce((marked, { line, tag }) => withTag(marked, line, tag), before);
    const offered = await proposer.offer(scope, {
      origin: "harden",
      title: `Enforce ${tagged.length === 1 ? "a rule" : `${tagged.length} rules`} of ${file}`,
      reason: "An advisory rule holds only while the model heeds it.",
      evidence: tagged.map(({ sentence, text }) => `\n- "${sentence}" ${text}`).join(""),
      changes: [{ path: file, before, text }],
      detail: tagged.map(({ sentence, tag }) => `${sentence} ${tag}`),
    });
    lines.push(`${file}: ${offered.ok ? `See proposal ${offered.value}.` : offered.problem}`);
  }
  return lines;
}

async function chooseTag(
  scope: Scope,
  { setting, proposer, tools }: Hardening,
  rule: Sentence,
  before: string,
): Promise<Outcome> {
  try {
    return await askAside<Choice, Outcome>(scope, setting, {
      name: "harden",
      instructions: words.HARDENING_A_RULE,
      prompt: words.ruleToHarden(rule.sentence, tools),
      schema: SCHEMA,
      async check(choice) {
        if (choice.tag === "none")
          return { ok: true, value: { tag: null, text: `No tag can hold it: ${choice.why}` } };
        const fault = faultOf(choice, tools);
        if (fault) return refused(fault);
        const tag = choice.tag === "judge" ? choice.tag : `${choice.tag}: ${choice.value.trim()}`;
        const changes = [{ path: rule.file, text: withTag(before, rule.line, tag) }];
        const vetted = await proposer.vet({ origin: "harden", title: "", reason: "", evidence: "", changes });
        if (!vetted.ok) return refused(vetted.problem);
        const graded = gradeRules({ ...setting, today: vetted.value.harness }).find(
          ({ file, line }) => file === rule.file && line === rule.line,
        );
        if (!graded || graded.strength === "advisory")
          return refused(`\`${tag}\` would enforce nothing: ${graded?.by}.`);
        const tried = /^(avoid|flag)/.test(tag)
          ? ` It matches "${choice.breaks}", and not "${choice.keeps}".`
          : "";
        const text = `With \`${tag}\` it is ${graded.strength}. ${choice.why}${tried}`;
        return { ok: true, value: { tag, text } };
      },
    });
  } catch (error) {
    if (!(error instanceof Blocked)) throw error;
    await setting.meter.requireRoom();
    return { tag: null, text: `The model found no tag that holds. ${error.message}` };
  }
}

function faultOf({ tag, value, breaks, keeps }: Choice, tools: string[]): string | undefined {
  if (tag === "judge") return undefined;
  if (/[`\r\n]/.test(value)) return '"value" must be one line, with no backtick.';
  if (tag === "deny" || tag === "ask") {
    const parsed = parsePattern(value.trim());
    if (!parsed.ok) return parsed.problem;
    const { tool } = parsed.value;
    return tools.some((name) => namesTool({ tool }, name))
      ? undefined
      : `There is no tool ${tool}. ${suggest(tool, tools)}`;
  }
  const parsed = pattern.safeParse(value.trim());
  if (!parsed.success) return `"value" ${parsed.error.issues[0]?.message}.`;
  if (breaks === "" || !parsed.data.test(breaks))
    return 'The pattern must match "breaks", a text that breaks the rule.';
  if (keeps === "" || parsed.data.test(keeps))
    return 'The pattern must not match "keeps", a text that keeps the rule.';
  return undefined;
}

/** Adds the tag to the paragraph that starts on `line`. No line is added, so other rules keep their numbers. */
function withTag(text: string, line: number, tag: string): string {
  const nodes = [...walk(parseMarkdown({ file: "", line: 1, text: plain(text) }))];
  const paragraph = nodes.find(({ type, position }) => type === "paragraph" && position?.start.line === line);
  const lines = text.split(/(?<=\n)/);
  const last = (paragraph?.position?.end.line ?? line) - 1;
  lines[last] = (lines[last] ?? "").replace(/[ \t]*(\r?\n)?$/, (_, end = "") => ` \`${tag}\`${end}`);
  return lines.join("");
}
