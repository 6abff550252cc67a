// Plays docs/tutorial.md as a reader would, and compares what each command prints with what the page shows.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { PROJECT, start } from "../support/cli.ts";
import { folder } from "../support/folder.ts";

const page = readFileSync(join(PROJECT, "docs/tutorial.md"), "utf8");
const sourceOf = ({ position }) => page.slice(position.start.offset, position.end.offset);

/** How the sentence before a block may end, and the text that the file then has. */
const EDITS = [
  [/Save this as `(?<path>[^`]+)`[^`]*:$/, ({ block }) => `${block}\n`],
  [/Add this to the end of `(?<path>[^`]+)`:$/, ({ read, block }) => `${read()}${block}\n`],
  [
    /In `(?<path>[^`]+)`, add this below the line `(?<line>[^`]+)`:$/,
    ({ read, line, block }) => read().replace(line, `${line}\n${block}`),
  ],
  [
    /In `(?<path>[^`]+)`, replace the line `(?<line>[^`]+)` with this:$/,
    ({ read, line, block }) => read().replace(line, block),
  ],
];

function edit(cwd, paragraph, block) {
  const sentence = paragraph.replaceAll("\n", " ");
  const [form, change] = EDITS.find(([each]) => each.test(sentence)) ?? [];
  if (!form) throw new Error(`This does not say which file its block goes into: ${sentence}`);
  const { path, line } = form.exec(sentence).groups;
  const read = () => readFileSync(join(cwd, path), "utf8");
  writeFileSync(join(cwd, path), change({ read, line, block }));
}

/** Gives both output streams, in the order that a terminal shows them. */
async function type(command, cwd, home) {
  const isServer = command === "pitwall serve";
  const line = command.replace(/^pitwall /, '"$NODE" "$CLI" ') + (isServer ? " --port 0" : "");
  const env = { HOME: home, NODE: process.execPath, CLI: `${PROJECT}dist/cli/pitwall.cjs` };
  const { child, ended } = start("sh", ["-c", `exec ${line} 2>&1`], { cwd, env });
  // The list of schedules is the last thing that the server prints as it starts.
  if (isServer) child.stdout.on("data", (piece) => piece.includes("by themselves") && child.kill("SIGINT"));
  const { code, stdout } = await ended;
  expect(code, `${command}\n${stdout}`).toBe(0);
  return stdout;
}

const ID = /\b0[0-9a-z]{14}\b/g;

/** Without what differs from one reader, or one wording of a prompt, to the next. A time's width also moves the columns of its table. */
const steady = (output) =>
  output
    .replace(ID, "<id>")
    .replace(/version [0-9a-f]{16}/g, "version <id>")
    .replace(/127\.0\.0\.1:\d+/g, "127.0.0.1:<port>")
    .replace(/\d{4}-\d\d-\d\d(-\d| \d\d:\d\d)?/g, "<date>")
    .replace(/\b[\d.]+ m?s\b/g, "<time>")
    .replace(/\d+ in, \d+ out/g, "<tokens>")
    .replace(/ +/g, " ")
    .replace(/ $/gm, "")
    .trim();

/** "[…]" stands for any text that the page leaves out. */
function patternOf(shown) {
  const parts = steady(shown).split("[…]");
  return new RegExp(`^${parts.map((part) => part.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")).join(".*")}$`, "s");
}

test("each command of the tutorial prints what the page shows", { timeout: 120_000 }, async () => {
  const home = folder();
  let cwd = home;
  /** For each id on the page, the one that a reader would copy from their own terminal. */
  const ids = new Map();
  const nodes = fromMarkdown(page).children;

  for (const [at, node] of nodes.entries()) {
    const [before, after] = [nodes[at - 1], nodes[at + 1]];
    if (node.type !== "code" || (node.lang === "text" && before.lang === "sh")) continue;
    if (node.lang !== "sh") {
      edit(cwd, sourceOf(before), node.value);
      continue;
    }

    let printed = "";
    for (const command of node.value.replace(ID, (id) => ids.get(id)).split("\n")) {
      if (command.startsWith("cd ~/")) cwd = join(home, command.slice("cd ~/".length));
      // The built CLI stands in for the one that npm would install.
      else if (!command.startsWith("npm ")) printed += await type(command, cwd, home);
    }
    const shown = after?.lang === "text" ? after.value : "";
    expect(steady(printed), `${node.value}\n${printed}`).toMatch(patternOf(shown));
    const own = printed.match(ID);
    for (const [place, id] of (shown.match(ID) ?? []).entries()) if (!ids.has(id)) ids.set(id, own[place]);
  }
});
