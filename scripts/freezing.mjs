// What freeze-release.mjs and freeze-store.mjs share: a small harness, and a scratch folder in which a build uses it.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { dirname, join, resolve } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";

const STORE = ".pitwall/pitwall.db";

export const scoring = (name, quote = "Closed 120% of quota") => `- when: [Score it, A line of ${name}]
  replies: [{ json: { scores: { results: { quotes: [${quote}], reason: A figure., score: 5 } } } }]\n`;

/** A harness that scores an item of each name, asks for an approval, and then calls a tool that dies if DIE is set. */
export const harnessOf = (names, replies) => ({
  "HARNESS.md": "---\nmodel: script/replies.yaml\ntools: []\nretry: { attempts: 1 }\n---\nYou score.\n",
  "replies.yaml": replies.join(""),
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
    return "Sent. ".repeat(50);
  },
};
`,
  "sent.txt": "",
  ...Object.fromEntries(
    names.map((name) => [
      `inbox/${name}.txt`,
      `Closed 120% of quota.\n${`A line of ${name}.\n`.repeat(200)}`,
    ]),
  ),
});

export function scratch(checkout, files) {
  const folder = mkdtempSync(join(tmpdir(), "pitwall-freeze-"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  function pitwall(args, env = {}) {
    const command = [resolve(checkout, "dist/cli/pitwall.cjs"), ...args, "--json"];
    return JSON.parse(spawnSync(process.execPath, command, { cwd: folder, env }).stdout.toString() || "null");
  }
  /** Has one item approved, and kills the process in the tool call of another. */
  function approveAndInterrupt(waiting) {
    const idOf = (name) => waiting.find(({ key }) => key.includes(name)).id;
    pitwall(["approve", idOf("done")]);
    pitwall(["approve", idOf("interrupted")], { DIE: "1" });
  }
  /** The names of this machine and its user are no part of the format. */
  function anonymise() {
    const renamed = (column) =>
      `${column} = replace(${column}, '"by":"${userInfo().username}"', '"by":"owner"')`;
    const store = new DatabaseSync(join(folder, STORE));
    store.exec(`UPDATE runs SET owner = '["elsewhere",1,null,"0"]', expires = 1 WHERE owner IS NOT NULL;
      UPDATE questions SET ${renamed("answer")};
      UPDATE entries SET ${renamed("data")};
      UPDATE results SET ${renamed("decisions")};
      UPDATE runs SET ${renamed("summary")}; VACUUM;`);
    store.close();
  }
  /** Removes the folder, and returns its files and its store by their paths. */
  function take(prefix = "") {
    const taken = [...Object.keys(files), STORE].map((path) => [
      prefix + path,
      readFileSync(join(folder, path)),
    ]);
    rmSync(folder, { recursive: true });
    return Object.fromEntries(taken);
  }
  return { pitwall, approveAndInterrupt, anonymise, take };
}
