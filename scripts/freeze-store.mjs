// node scripts/freeze-store.mjs CHECKOUT FILE.zip: has a built checkout write a store with a run in each state.
// tests/release/stores.test.ts then holds each later version to going on with those runs.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { dirname, join, resolve } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { zipSync } from "fflate";

const STATES = ["blocked", "done", "failed", "forgotten", "interrupted", "waiting"];
const scoring = (name, quote) => `- when: [Score it, A line of ${name}]
  replies: [{ json: { scores: { results: { quotes: [${quote}], reason: A figure., score: 5 } } } }]\n`;
const HARNESS = {
  "HARNESS.md": "---\nmodel: script/replies.yaml\ntools: []\nretry: { attempts: 1 }\n---\nYou score.\n",
  // No entry fits the item that is to fail, and the one that is to be blocked gets a quote that it does not have.
  "replies.yaml": [
    ...["done", "forgotten", "interrupted", "waiting"].map((name) => scoring(name, "Closed 120% of quota")),
    scoring("blocked", "Closed 999% of quota"),
    "- when: What of inbox/forgotten.txt\n  replies: [{ text: It is good. }]\n",
  ].join(""),
  "context/rubric.md": "---\nverdicts: { shortlist: 5, pass: 0 }\n---\n## Results\n- 1: none\n- 5: figures\n",
  "jobs/screen.md": `---\nfor-each: inbox/*\n---\n${[
    ["score", "rubric: context/rubric.md", "Score it."],
    ["gate", "approval: Send it?", ""],
    ["send", 'tool: send\nargs: { name: "{{ item.name }}" }', ""],
  ]
    .map(([name, keys, text]) => `## ${name}\n\`\`\`yaml\n${keys}\n\`\`\`\n${text}\n`)
    .join("\n")}`,
  "tools/send.mjs": `import { appendFileSync } from "node:fs";
export default {
  name: "send",
  description: "Sends it.",
  input: { type: "object", properties: { name: { type: "string" } } },
  async run({ name }, { step }) {
    await step("send", () => appendFileSync(new URL("../sent.txt", import.meta.url), name + "\\n"));
    if (process.env.DIE) process.kill(process.pid, "SIGKILL");
  },
};
`,
  ...Object.fromEntries(
    STATES.map((name) => [
      `inbox/${name}.txt`,
      `Closed 120% of quota.\n${`A line of ${name}.\n`.repeat(200)}`,
    ]),
  ),
};

const [checkout, target] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "pitwall-store-"));
for (const [path, text] of Object.entries(HARNESS)) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text);
}
function pitwall(args, env = {}) {
  const command = [resolve(checkout, "dist/cli/pitwall.cjs"), ...args, "--json"];
  return JSON.parse(spawnSync(process.execPath, command, { cwd: folder, env }).stdout.toString() || "null");
}
const { waiting } = pitwall(["run"]);
const approve = (name, env) => pitwall(["approve", waiting.find(({ key }) => key.includes(name)).id], env);
pitwall(["ask", "What of inbox/forgotten.txt?"]);
pitwall(["forget", "screen", "inbox/forgotten.txt"]);
approve("done");
approve("interrupted", { DIE: "1" });

// The names of this machine and its user are no part of the format.
const renaming = `'"by":"${userInfo().username}"', '"by":"owner"'`;
const store = new DatabaseSync(join(folder, ".pitwall/pitwall.db"));
store.exec(`UPDATE runs SET owner = '["elsewhere",1,null,"0"]', expires = 1 WHERE owner IS NOT NULL;
  UPDATE questions SET answer = replace(answer, ${renaming});
  UPDATE entries SET data = replace(data, ${renaming});
  UPDATE runs SET summary = replace(summary, ${renaming}); VACUUM;`);
store.close();
const kept = [...Object.keys(HARNESS), "sent.txt", ".pitwall/pitwall.db"];
writeFileSync(
  target,
  zipSync(Object.fromEntries(kept.map((path) => [path, readFileSync(join(folder, path))])), { level: 9 }),
);
rmSync(folder, { recursive: true });
