import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { readDocument } from "../../src/documents/read-document.ts";
import { toolNames } from "../../src/tools/mcp/tool-names.ts";
import { folder } from "../support/folder.ts";
import { drive, logged, overHttp, overStdio } from "../support/mcp-servers.ts";

const INBOX = join(import.meta.dirname, "../../examples/resume-screener/inbox");

describe.each([
  ["stdio", overStdio],
  ["HTTP", overHttp],
])("over %s", (_, over) => {
  test("gives the tools of every page, with the effects that their hints name, and calls them", async () => {
    const log = join(folder(), "log");
    const { tools, run } = drive(await over("--log", log));
    const listed = await tools();
    expect(Object.fromEntries(listed.map(({ name, effect }) => [name, effect]))).toEqual({
      mcp__drive__list: "none",
      mcp__drive__read: "none",
      mcp__drive__send: "once",
      mcp__drive__draft: "repeatable",
      mcp__drive__reply: "none",
      mcp__drive__about: "none",
      mcp__drive__wait: "once",
    });
    expect(listed.filter((tool) => tool.isFree)).toEqual([]);
    expect(await run("send", { to: "ada" })).toBe("Sent to ada.");
    expect(logged(log)).toEqual([{ tool: "send", args: { to: "ada" } }]);
    await expect(run("read", { id: "none.txt" })).rejects.toThrow(/ENOENT/);
  });

  test("aborting cancels the call at the server, which speaks only the newest revision and stays in use", async () => {
    const log = join(folder(), "log");
    const { run } = drive(await over("--log", log, "--modern-only"));
    const { pid } = JSON.parse(await run("about"));
    const abort = new AbortController();
    const waiting = run("wait", { ms: 60_000 }, { signal: abort.signal });
    await vi.waitFor(() => expect(logged(log)).toHaveLength(1), 20_000);
    abort.abort();
    await expect(waiting).rejects.toThrow(/cancel.*outcome of the call to wait is unknown/);
    await vi.waitFor(() => expect(logged(log)[1]).toEqual({ cancelled: true }), 20_000);
    expect(JSON.parse(await run("about")).pid).toBe(pid);
  });
});

test("a result is text that fits: documents are read, and other files only named", async () => {
  const { run } = drive(overStdio("--folder", INBOX));
  for (const id of ["ada-okafor.pdf", "leila-haddad.docx"]) {
    const local = await readDocument(id, readFileSync(join(INBOX, id)));
    expect(await run("read", { id })).toBe(local.value.text);
  }
  const cut = await run("read", { id: "ada-okafor.pdf" }, { room: 200 });
  expect(cut).toHaveLength(200);
  expect(cut).toMatch(/\[Cut: the whole has \d+ characters/);
  const content = [
    { type: "image", mimeType: "image/png", data: "AAAA" },
    { type: "resource_link", name: "a", uri: "drive:///a" },
  ];
  expect(await run("reply", { result: { content } })).toMatch(
    /^\[Not shown: image \(image\/png, 3 bytes\)\. The file is a picture.*\]\n\[A link to drive:\/\/\/a\]$/,
  );
  expect(await run("reply", { result: { content: [], structuredContent: { total: 3 } } })).toBe(
    '{"total":3}',
  );
});

test("a program runs in the harness folder with only its own variables, and its secrets do not come back", async () => {
  vi.stubEnv("OUR_SECRET", "not-for-servers");
  const root = folder();
  const env = {
    TOKEN: 'tok"en-12345',
    PIN: "4711",
    TEAM: "engineering",
    DB_PASS: "swordfish",
    DATA: root,
    OTHER: "from-dot-env",
  };
  const written = Object.fromEntries(
    ["TOKEN", "PIN", "TEAM", "DB_PASS", "DATA"].map((name) => [name, `\${${name}}`]),
  );
  const { run, call } = drive({ ...overStdio(), env: { ...written, MODE: `\${MODE:-slow}` } }, { root, env });
  const about = JSON.parse(await run("about"));
  vi.unstubAllEnvs();
  expect(about.cwd).toBe(root);
  expect(about.env).toMatchObject({ TEAM: "engineering", DB_PASS: "[redacted]" });
  expect(about.env).toMatchObject({ TOKEN: "[redacted]", DATA: root, MODE: "slow", PATH: process.env.PATH });
  expect(Object.keys(about.env).filter((name) => /OUR_SECRET|OTHER/.test(name))).toEqual([]);

  const raw = await call("reply", { result: { content: [], structuredContent: { deep: [env.TOKEN] } } });
  expect(raw.structuredContent).toEqual({ deep: ["[redacted]"] });
  const resource = { uri: "drive:///key.txt", blob: btoa(`Key: ${env.TOKEN}`) };
  expect(await run("reply", { result: { content: [{ type: "resource", resource }] } })).toMatch(
    /^Key: \[redacted]/,
  );
  await expect(run("read", { id: "4711" })).rejects.toThrow(/open '\[redacted]'/);
});

test.each([
  [{ command: "no-such-program" }, /"drive" could not be started: there is no program "no-such-program"/],
  [{ command: "node", env: { A: `\${DRIVE_KEY}` } }, /"drive" cannot be used: DRIVE_KEY is not set/],
  [{ type: "http", url: "http://me:hunter22@127.0.0.1/" }, /"drive" needs a url .* no password/],
  [overStdio("--endless-tools"), /"drive" gave a list of tools that does not end/],
])("a server that cannot be used is named, with the cause: %#", async (server, message) => {
  await expect(drive(server).tools()).rejects.toThrow(message);
});

test("names are safe for providers, unique across servers, and the same in any order", () => {
  const name = fc.oneof(
    fc.string({ unit: fc.constantFrom("a", "_", ".", "é"), maxLength: 4 }),
    fc.string({ maxLength: 3 }).map((end) => "long".repeat(20) + end),
  );
  fc.assert(
    fc.property(fc.uniqueArray(name, { maxLength: 4 }), fc.uniqueArray(name), (servers, tools) => {
      const all = servers.flatMap((server) => [...toolNames(server, tools).values()]);
      expect(new Set(all).size).toBe(servers.length * tools.length);
      for (const one of all) expect(one).toMatch(/^mcp__[\w-]{1,59}$/);
      expect(toolNames("a", tools.toReversed())).toEqual(toolNames("a", tools));
    }),
  );
  const names = toolNames("mail", ["send.now", "send_now", "list.all"]);
  expect([names.get("send_now"), names.get("list.all")]).toEqual([
    "mcp__mail__send_now",
    "mcp__mail__list_all",
  ]);
});
