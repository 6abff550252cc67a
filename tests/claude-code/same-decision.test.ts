// For each deny and ask of each example, the hook's answer is compared with what a real run does with the same call.
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { harnessesIn } from "../../src/runtime/harnesses.ts";
import { calls, resultsIn } from "../support/acting.ts";
import { hookOf } from "../support/claude-code.ts";
import { PROJECT } from "../support/cli.ts";
import { folder, write } from "../support/folder.ts";
import { front, open } from "../support/harness.ts";
import { wire } from "../support/wire.ts";

const SEED = 20_270_104;
/** This agent has every tool and may use each, so only a deny or an ask can stop it. */
const PROBE = front("permissions:\n  allow: [Edit, Bash, Push, mcp__chat]", "You try things.");
const CHAT_TOOLS = ["post", "post_message", "repost", "schedule_post_later", "read_channel"];
const CHAT_SERVER = `require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "chat", version: "1" } },
    "tools/list": { tools: ${JSON.stringify(CHAT_TOOLS)}.map((name) => ({ name, inputSchema: { type: "object" } })) },
    "tools/call": { content: [{ type: "text", text: "Done." }] },
  }[method];
  const error = { code: -32601, message: "Unknown method" };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error }) }));
});`;

/** Each gives another name for a file in the workspace. Those that need a link make it. */
const SPELLINGS = [
  (path) => path,
  (path, top) => join(top, path),
  (path, top) => `${top}//${path.replaceAll("/", "/./")}`,
  (path, top) => `${top}/../${basename(top)}/nowhere/../${path}`,
  (path, top) => join(top, dirname(path), basename(path).toUpperCase()),
  (path, top, link) => join(link(dirname(join(top, path))), basename(path)),
  (path, top, link) => link(join(top, path)),
  (path, top, link) => join(link(top), path),
];

const argsFor = (tool, file_path) =>
  ({
    Read: { file_path },
    Write: { file_path, content: "new" },
    Edit: { file_path, old_string: "old", new_string: "new" },
  })[tool];

async function limitsOf(example) {
  const { harness } = await harnessesIn(join(PROJECT, "examples", example)).today();
  return [{ ...harness, name: "probe" }, ...harness.agents.values()].flatMap(({ name, rules }) =>
    rules.permissions
      .filter(({ verdict }) => verdict !== "allow")
      .map((rule) => ({ example, agent: name, ...rule })),
  );
}
const LIMITS = (await Promise.all(readdirSync(join(PROJECT, "examples")).map(limitsOf))).flat();

/** Each case is a call for Pitwall and, where Claude Code makes it differently, the calls for the hook. */
function casesFor({ tool, specifier, agent }, workspace, seed) {
  if (tool.startsWith("mcp__chat"))
    return CHAT_TOOLS.map((name) => ({ call: [`mcp__chat__${name}`, {}], meets: name.includes("post") }));
  if (tool === "Push") {
    const commands = [
      "git push",
      "git  push origin main",
      "npm test && git -C . push",
      "env A=1 /usr/bin/git 'push'",
      'sh -c "git push"',
    ];
    return [{ call: ["Push", {}], meets: true, asClaude: commands.map((command) => ["Bash", { command }]) }];
  }
  if (!["Read", "Write", "Edit"].includes(tool))
    throw new Error(`Teach this test to spell calls of ${tool}.`);

  const [name, ...tools] = fc
    .sample(fc.stringMatching(/^[a-z]{2}[ é_-][a-z]{2}$/), { seed, numRuns: 1 })
    .concat(
      fc.sample(fc.constantFrom(...(specifier ? ["Write", "Edit"] : [tool])), {
        seed,
        numRuns: SPELLINGS.length,
      }),
    );
  const path = (specifier ?? "demo/*").replace(/^\//, "").replace("**", `${name}/a.md`).replace("*", name);
  write(workspace, { [path]: "old", [path.replace(/[^/]*$/, (last) => last.toUpperCase())]: "old" });
  let links = 0;
  const link = (target) => {
    // Agents of the bug-fixer reach only what is in demo/.
    const at = join(workspace, "demo", `link-${links++}`);
    mkdirSync(dirname(at), { recursive: true });
    symlinkSync(target, at);
    return at;
  };
  const spelt = SPELLINGS.map((spell, at) => ({
    call: [tools[at], argsFor(tools[at], spell(path, workspace, link))],
    meets: true,
  }));
  const other = (file, meets) => ({ call: [tools[0], argsFor(tools[0], join(workspace, file))], meets });
  // A run refuses a protected file even where a rule only asks.
  const protectedOne =
    !specifier || specifier.endsWith("**") ? [other(join(dirname(path), ".env"), true)] : [];
  return [...spelt, ...protectedOne, ...(agent === "probe" ? [other(`not-${path}`, false)] : [])];
}

test("the examples have rules of each kind to try", () => {
  expect(new Set(LIMITS.map(({ verdict }) => verdict))).toEqual(new Set(["deny", "ask"]));
});

test.each(LIMITS)("$example, $agent, $verdict: $written", async (limit) => {
  const { example, agent } = limit;
  let [call, told] = [];
  const { url } = await wire("openai-compatible", (request) => {
    if (request.text.includes("<subject")) return { json: { findings: [] } };
    if (request.turn === 0) return calls(call);
    [told] = resultsIn(request);
    return { status: 400, message: "That is all." };
  });
  const root = join(folder(), example);
  cpSync(join(PROJECT, "examples", example), root, { recursive: true });
  const chat = { command: process.execPath, args: ["chat.cjs"] };
  const settings = {
    providers: { lab: { url } },
    retry: { attempts: 1, rest: 0 },
    ...(limit.tool.startsWith("mcp__") && { mcp: { chat } }),
  };
  const added = Object.entries(settings)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`)
    .join("");
  write(root, {
    "HARNESS.md": readFileSync(join(root, "HARNESS.md"), "utf8").replace("---\n", `---\n${added}`),
    "agents/probe.md": settings.mcp ? PROBE : PROBE.replace(", mcp__chat", ""),
    "chat.cjs": CHAT_SERVER,
  });
  const workspace = join(root, (await harnessesIn(root).today()).harness.workspace);
  const harness = await open(root, { model: "lab/m" });
  const hook = await hookOf(root, workspace);

  for (const each of casesFor(limit, workspace, SEED + LIMITS.indexOf(limit))) {
    [call, told] = [each.call, undefined];
    const { status, error } = await harness.ask("Go.", { agent });
    expect(status === "waiting" || told !== undefined, error).toBe(true);
    // A tool that is denied whole is not offered at all.
    const inRun = status === "waiting" ? "ask" : /^(Denied\.|You have no tool)/.test(told) ? "deny" : "none";
    const label = `${JSON.stringify(call)} ${told}`;
    expect(inRun !== "none", label).toBe(each.meets);
    for (const asClaude of each.asClaude ?? [call]) {
      const [decision, reason] = await hook(...asClaude, { agent_type: agent });
      expect(decision, label).toBe(inRun);
      if (told?.startsWith("Denied. The rule")) expect(`Denied. ${reason}`).toBe(told);
      if (decision === "ask") expect(reason).toContain(limit.sentence ?? "wants a person's approval");
    }
  }
});
