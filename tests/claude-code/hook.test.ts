import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { answer } from "../../src/claude-code/answer.ts";
import { loadRules } from "../../src/claude-code/load-rules.ts";
import { register } from "../../src/claude-code/register.ts";
import { acting, calls, inTurn, textOf } from "../support/acting.ts";
import { decisionIn, hookInput, hookOf } from "../support/claude-code.ts";
import { PROJECT, pitwall, start, startPitwall } from "../support/cli.ts";
import { folder, write } from "../support/folder.ts";
import { front, open } from "../support/harness.ts";
import { loopback } from "../support/wire.ts";

const PAYROLL = "- Never touch the payroll. `deny: Edit(payroll/**)`\n";
const SETTINGS = ".claude/settings.json";
const SKILL = ".claude/skills/pitwall/SKILL.md";

const install = (root, workspace = root, installation = PROJECT) =>
  register({ folder: root, workspace }, installation);
const commandsIn = (root) =>
  JSON.parse(textOf(root, SETTINGS)).hooks.PreToolUse.flatMap(({ hooks }) =>
    hooks.map(({ command }) => command),
  );

describe("the hook's answer", () => {
  test("knows each of Claude Code's tools by its own argument, and is silent where no rule speaks", async () => {
    const deny =
      "[Read(secret/**), Bash(rm *), WebFetch(domain:example.com), Agent(rogue), Skill(deploy), AskUser]";
    const root = folder({
      "HARNESS.md": front(`permissions:\n  deny: ${deny}`),
      "agents/rogue.md": "You roam.",
    });
    const hook = await hookOf(root, join(root, "secret"));
    const denied = [
      ["Grep", { pattern: "a" }],
      ["Glob", { pattern: "*", path: join(root, "secret") }],
      ["NotebookEdit", { notebook_path: join(root, "secret/a.ipynb") }],
      ["MultiEdit", { file_path: "a.md" }],
      ["Monitor", { command: "sleep 1; rm a" }],
      ["Monitor", { ws: { url: "wss://example.com/feed" } }],
      ["PowerShell", { command: "rm a" }],
      ["WebFetch", { url: "https://EXAMPLE.com./a" }],
      ["Agent", { subagent_type: "rogue" }],
      ["Skill", { skill: "deploy" }],
      ["AskUserQuestion", {}],
    ];
    for (const call of denied)
      expect(await hook(...call), call[0]).toEqual(["deny", expect.stringContaining("forbids this")]);
    const open = [
      ["Write", { file_path: join(root, "HARNESS.md") }],
      ["Read", { file_path: join(root, "../elsewhere.txt") }],
      ["Bash", { command: "rmdir a" }],
      ["Agent", { prompt: "Look." }],
      ["WebSearch", { query: "a" }],
    ];
    for (const call of open) expect(await hook(...call), call[0]).toEqual(["none", ""]);
  });

  test("the default agent's rules bind the main agent and its sub-agents, and another's only its namesake", async () => {
    const agent = (path) => front(`permissions:\n  deny: [Edit(${path})]`);
    const root = folder({
      "HARNESS.md": front("agent: one"),
      "agents/one.md": agent("a"),
      "agents/two.md": agent("b"),
    });
    const hook = await hookOf(root);
    const both = (who) =>
      Promise.all(["a", "b"].map(async (file_path) => (await hook("Write", { file_path }, who))[0]));
    expect(await both({})).toEqual(["deny", "none"]);
    expect(await both({ agent_type: "two" })).toEqual(["none", "deny"]);
    expect(await both({ agent_type: "two", agent_id: "1" })).toEqual(["deny", "deny"]);
  });

  test("makes Claude Code's own settings no stricter than they are", async () => {
    const permissions = { defaultMode: "plan", ask: ["Read"], deny: ["Bash(git push origin *)"] };
    const hook = await hookOf(folder({ "CLAUDE.md": PAYROLL, [SETTINGS]: JSON.stringify({ permissions }) }));
    expect((await hook("Write", { file_path: "a.md" }))[0]).toBe("none");
    expect((await hook("Read", { file_path: "../elsewhere.txt" }))[0]).toBe("ask");
    expect((await hook("Bash", { command: "git push fork" }))[0]).toBe("none");
    expect((await hook("Bash", { command: "git push origin main" }))[0]).toBe("deny");
    expect((await hook("Write", { file_path: "payroll/a" }))[0]).toBe("deny");
  });

  test.each([
    ["a broken tag", { "HARNESS.md": "- No. `deny: Edit(payroll`" }],
    ["broken settings", { "HARNESS.md": "---\npermissions: [\n---\n" }],
    ["a broken agent", { "HARNESS.md": "Hi.", "agents/a.md": front("permisions: {}") }],
    ["no harness", {}],
    ["a briefing that is gone", { [SETTINGS]: "{}" }],
    ["no workspace", { "HARNESS.md": front("workspace: gone") }],
  ])("with %s, denies all but mending the harness", async (_, files) => {
    const hook = await hookOf(folder(files));
    expect(await hook("Read", { file_path: "a.md" })).toEqual([
      "deny",
      expect.stringContaining("cannot read this harness's rules"),
    ]);
    expect((await hook("Bash", { command: "ls" }))[0]).toBe("deny");
    expect((await hook("Edit", { file_path: "HARNESS.md" }))[0]).toBe("ask");
  });

  test("a job with an error, or a rule for a program's tool, leaves the rules in force", async () => {
    const job = front("for-each: inbox/*\nrubric: context/unwritten.md", "Score.");
    const hook = await hookOf(folder({ "HARNESS.md": `${PAYROLL}- Ask. \`ask: refund\``, "jobs/j.md": job }));
    expect((await hook("Write", { file_path: "context/unwritten.md" }))[0]).toBe("none");
    expect((await hook("Write", { file_path: "payroll/a" }))[1]).toContain("Never touch the payroll.");
  });

  test("denies a call that it cannot read, and leaves other events alone", async () => {
    const root = folder({ "HARNESS.md": PAYROLL });
    const rules = await loadRules(root);
    for (const text of [
      "",
      "{",
      "null",
      "[]",
      hookInput(root, "Write", { file_path: 5 }),
      hookInput(root, "Bash", null),
    ])
      expect(decisionIn(await answer(text, rules))[0], text).toBe("deny");
    expect(
      await answer(
        hookInput(root, "Write", { file_path: "payroll/a" }, { hook_event_name: "PostToolUse" }),
        rules,
      ),
    ).toBe("");
  });
});

test("the command keeps the rules between calls, and sees a changed, a new and a broken file at once", async () => {
  const [root, cache] = [folder({ "HARNESS.md": PAYROLL }), folder()];
  const decide = async () => {
    const input = hookInput(root, "Write", {
      file_path: join(root, "payroll/a"),
      content: "x".repeat(200_000),
    });
    const env = { CLAUDE_PROJECT_DIR: root, XDG_CACHE_HOME: cache };
    const { code, stdout } = await startPitwall(cache, ["hook"], { input, env }).ended;
    expect(code).toBe(0);
    return decisionIn(stdout)[0];
  };
  const kept = () => statSync(join(cache, "pitwall/rules", root, "rules.json")).ino;
  expect(await decide()).toBe("deny");
  const first = kept();
  expect([await decide(), kept()]).toEqual(["deny", first]);
  write(root, { "HARNESS.md": PAYROLL.replace("payroll/", "payrolx/") });
  expect(await decide()).toBe("none");
  write(root, { ".claude/rules/pay.md": PAYROLL.replace("deny", "ask") });
  expect(await decide()).toBe("ask");
  write(root, { "HARNESS.md": "---\n" });
  expect(await decide()).toBe("deny");
  expect(readdirSync(root).sort()).toEqual([".claude", "HARNESS.md"]);
});

describe("init --claude", () => {
  test("keeps the settings, registers a hook that works from any folder, and changes nothing the second time", async () => {
    const theirs = { matcher: "Bash", hooks: [{ type: "command", command: "echo hi" }] };
    const before = {
      permissions: { allow: ["Bash(ls *)"] },
      hooks: { Stop: [], PreToolUse: [theirs] },
      env: { A: "é" },
    };
    const text = `\uFEFF${JSON.stringify(before, null, "\t").replaceAll("\n", "\r\n")}`;
    const root = join(
      folder({ "it's $here/CLAUDE.md": PAYROLL, [`it's $here/${SETTINGS}`]: text }),
      "it's $here",
    );
    expect((await pitwall(root, "init", "--claude", "--json")).json.written).toEqual([
      join(root, SETTINGS),
      join(root, SKILL),
    ]);
    const after = textOf(root, SETTINGS);
    expect(JSON.parse(after)).toEqual({
      ...before,
      hooks: { Stop: [], PreToolUse: [theirs, expect.anything()] },
    });
    expect([after.startsWith("{\r\n\t"), existsSync(join(root, "HARNESS.md"))]).toEqual([true, false]);
    expect([install(root), textOf(root, SETTINGS)]).toEqual([[], after]);

    const input = hookInput(root, "Edit", { file_path: join(root, "payroll/a") });
    const { stdout } = await start("sh", ["-c", commandsIn(root)[1]], {
      cwd: folder(),
      input,
      env: { CLAUDE_PROJECT_DIR: root },
    }).ended;
    const permissionDecisionReason =
      'The rule `deny: Edit(payroll/**)` (CLAUDE.md:1) forbids this: "Never touch the payroll."';
    expect(JSON.parse(stdout)).toEqual({
      hookSpecificOutput: {
        hookEventName: "PreToolUse",
        permissionDecision: "deny",
        permissionDecisionReason,
      },
    });
  });

  test("starts a harness in an empty folder, and does not try to download a model", async () => {
    const asked = [];
    const hub = await loopback((request, response) => {
      asked.push(request.url);
      response.writeHead(404).end();
    });
    const env = { HF_ENDPOINT: hub, XDG_CACHE_HOME: folder() };
    const { json } = await startPitwall(folder(), ["init", "--claude", "--json"], { env }).ended;
    expect(json.model).toMatch(/^local\/hf:/);
    expect(asked).toEqual([]);
  });

  test("starts an example too, and registers in the workspace that holds it", async () => {
    const top = folder();
    const { json } = await pitwall(
      top,
      "init",
      "delivery",
      "--claude",
      "--model",
      "script/demo.yaml",
      "--json",
    );
    expect(json).toMatchObject({ example: "delivery", written: [join(top, SETTINGS), join(top, SKILL)] });
    expect(commandsIn(top)).toEqual([expect.stringContaining('-C "$CLAUDE_PROJECT_DIR/delivery" hook')]);
  });

  test("mends its own entry when Pitwall has moved, and a Pitwall that cannot start blocks the call", async () => {
    const root = folder({
      "HARNESS.md": PAYROLL,
      "node_modules/pitwall/dist/cli/pitwall.cjs": "throw new Error();",
    });
    install(root);
    install(root, root, join(root, "node_modules/pitwall"));
    const commands = commandsIn(root);
    expect(commands).toEqual([expect.stringMatching(/^node "\$CLAUDE_PROJECT_DIR\/node_modules\//)]);
    expect((await start("sh", ["-c", commands[0]], { env: { CLAUDE_PROJECT_DIR: root } }).ended).code).toBe(
      2,
    );
  });

  test.each(["{ // mine\n}", "[]", '{ "hooks": { "PreToolUse": {} } }'])(
    "leaves the settings %j alone, and says why",
    (text) => {
      const root = folder({ [SETTINGS]: text });
      expect(() => install(root)).toThrow("must be one JSON object");
      expect([textOf(root, SETTINGS), textOf(root, SKILL)]).toEqual([text, null]);
    },
  );

  test("changes nothing that a run sends or does", async () => {
    const model = inTurn(
      calls(["Write", { file_path: "payroll/a", content: "" }], ["Glob", { pattern: "*" }]),
    );
    const { root, harness, requests } = await acting({ keys: "", body: PAYROLL, model });
    const before = await harness.check();
    await harness.ask("Go.");
    install(root);
    expect((await harness.ask("Go.")).status).toBe("done");
    const sent = requests.map(({ text, tools }) => ({ text, tools }));
    expect(sent.slice(2)).toEqual(sent.slice(0, 2));
    const after = await harness.check();
    expect(after).toMatchObject({ ...before, version: expect.any(String) });
    write(root, { [SKILL]: `${textOf(root, SKILL)}More.` });
    expect((await harness.check()).version).toBe(after.version);
  });

  test("the skill's sample is a valid harness, and each page that it names is in the manual", async () => {
    const root = folder();
    install(root);
    const skill = textOf(root, SKILL);
    const files = [...skill.matchAll(/^`(\S+\.md)` has .*\n(`{3,})markdown\n([\s\S]*?)^\2$/gm)].map(
      ([, path, , text]) => [path, text],
    );
    write(root, Object.fromEntries(files));
    expect(await (await open(root)).check()).toMatchObject({
      problems: [],
      jobs: [{ stages: ["extract", "score"] }],
    });
    const [, manual] = /The manual is in `(.*?)`/.exec(skill);
    expect(readdirSync(manual)).toEqual(
      expect.arrayContaining(skill.split("## Pages")[1].match(/[\w-]+\.md/g)),
    );
  });
});

test("check grades each rule for Claude Code, once the hook is registered", async () => {
  const gradesOf = async (body, isInstalled = true) => {
    const root = folder({ "HARNESS.md": body });
    if (isInstalled) install(root);
    return (await (await open(root)).check()).rules.map(
      ({ claudeCode }) => claudeCode && `${claudeCode.strength}: ${claudeCode.by}`,
    );
  };
  expect(await gradesOf(PAYROLL, false)).toEqual([undefined]);
  expect(
    await gradesOf(`${PAYROLL}- Ask. \`ask: Push\`\n- No pay. \`avoid: /pay/\`\n- No mail. \`deny: Send\``),
  ).toEqual([
    expect.stringMatching(/^partial: .*no sandbox.*editing HARNESS.md/),
    expect.stringMatching(/^partial: .*a script/),
    expect.stringMatching(/^advisory/),
    "advisory: Claude Code has no tool Send",
  ]);
  const closed = `${PAYROLL}- Keep the rules. \`deny: Bash\` \`ask: Edit(/HARNESS.md)\` \`ask: Edit(.claude/**)\``;
  expect((await gradesOf(closed))[0]).toBe("enforced: the hook, before each call");
});
