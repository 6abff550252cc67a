import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { EXAMPLES, STARTING_EXAMPLES } from "../../src/drafting/examples.ts";
import { listHistory } from "../../src/editing/history.ts";
import { undo } from "../../src/editing/save-edit.ts";
import { dropFolderOf } from "../../src/items/drop-file.ts";
import { harnessesIn } from "../../src/runtime/harnesses.ts";
import { START } from "../../src/server/routes/start.ts";
import { SHAPES } from "../../src/server/shapes.ts";
import { served, until } from "../serve/support.ts";
import { folder } from "../support/folder.ts";
import { front, mocked } from "../support/harness.ts";
import { needs } from "../support/programs.ts";
import { atTerminal } from "../support/terminal.ts";
import { wire } from "../support/wire.ts";
import { APPLICATION, drafting, JOB, OUTLINE } from "./support.ts";

/** A server in a folder with no harness. `call` holds each answer to its route's shape in the OpenAPI document. */
async function empty(handler = drafting(), root = folder()) {
  const { url, requests } = await wire("openai-compatible", handler, {
    "/v1/models": () => ({ data: [{ id: "m" }] }),
  });
  const server = await served(root);
  async function call(route, part, body) {
    const { method, path, gives } = START.find((each) => `${each.method} ${each.path}` === route);
    const { json } = await server.api(
      method.toUpperCase(),
      path.replace(/\{\w+\}/, encodeURIComponent(part)),
      body,
    );
    if (json.error && !json.run) throw new Error(json.error);
    return SHAPES[gives].parse(json);
  }
  const ended = async (run) => {
    await until(async () =>
      expect((await server.api("GET", `/runs/${run}`)).json.status).not.toBe("running"),
    );
    return (await server.api("GET", `/runs/${run}`)).json;
  };
  return { ...server, root, requests, call, ended, model: { provider: "server", url, name: "m" } };
}

test("the server's link may edit only in a folder with no harness, or at a terminal", async () => {
  const roleIn = async (root, options) => (await (await served(root, options)).api("GET", "/me")).json.role;
  const own = () => folder({ "HARNESS.md": "Help." });
  expect([await roleIn(folder()), await roleIn(own()), await roleIn(own(), { isAtTerminal: true })]).toEqual([
    "edit",
    "decide",
    "edit",
  ]);
  await expect(served(join(folder(), "mistyped"))).rejects.toThrow("There is no harness");
  await expect(served(folder({ "harness.md.txt": "Help." }))).rejects.toThrow("Rename it to HARNESS.md");
});

test("in a folder with no harness, lesser roles can start nothing, and nobody can chat with its files", async () => {
  const { as, tokenFor, api, root, notices } = await empty();
  const decider = as(await tokenFor("Mira", "decide"));
  for (const { method, path } of START)
    expect((await decider(method.toUpperCase(), path.replace(/\{\w+\}/, "invoices"))).status, path).toBe(403);
  expect((await api("POST", "/conversations/c/messages", { text: "Hello." })).json.error).toContain(
    "no harness",
  );
  expect([readdirSync(root), notices]).toEqual([[".pitwall"], []]);
});

test("no sample's name, example's name or model's name leads out of the folder", async () => {
  const { call, model, root } = await empty();
  for (const name of ["../x.txt", "../../HARNESS.md", "a\\b.txt", ".env"])
    await expect(call("put /start/samples/{name}", name, "x")).rejects.toThrow("no name for an item");
  await expect(call("post /start/samples/{name}/remove", "../pitwall.db")).rejects.toThrow(
    "There is no sample",
  );
  for (const name of ["../src", "bug-fixer"])
    await expect(call("post /start/examples/{name}", name, { model })).rejects.toThrow("There is no example");
  for (const wrong of [{ name: "m,script/../x" }, { provider: "script" }, { url: "http://a\nhooks: x" }])
    await expect(
      call("post /start/drafts", "", { description: JOB, model: { ...model, ...wrong } }),
    ).rejects.toThrow(/^model/);
  expect(readdirSync(root)).toEqual([".pitwall"]);
});

test("samples are kept until they are removed, and one that is refused says why", async () => {
  const { call } = await empty();
  const put = (name, text = name) => call("put /start/samples/{name}", name, text);
  for (const name of ["a.txt", "a.txt", "b.txt", "c.txt", "d.txt", "é 1.txt"]) await put(name);
  await expect(put("a.txt", "Other.")).rejects.toThrow("Another sample has that name");
  await expect(put("f.txt")).rejects.toThrow("5 samples are enough");
  await expect(put("g.txt", "")).rejects.toThrow("The file is empty");
  const { samples } = await call("post /start/samples/{name}/remove", "é 1.txt");
  expect(samples).toEqual(["a.txt", "b.txt", "c.txt", "d.txt"]);
});

test("a draft outlasts its server, and its key is in no file of the harness and no answer", async () => {
  const first = await empty();
  const model = { ...first.model, hasKey: true };
  await first.api("PUT", "/keys/MODEL_SERVER_KEY", { value: "a-long-secret" });
  const { name: _name, ...provider } = model;
  expect(await first.call("post /start/models", "", provider)).toEqual({ models: ["m"], problem: null });
  await first.call("put /start/samples/{name}", "garden.txt", APPLICATION);
  await first.call("post /start/drafts", "", { description: JOB, model, wait: true });
  await first.close();

  const { call, root, ended } = await empty(undefined, first.root);
  const state = await call("get /start");
  expect(state.draft.tried).toMatchObject([{ name: "garden.txt", verdict: "fund" }]);
  expect(state.draft.loosens).toEqual([
    `It sends requests for server to ${model.url}, with \${MODEL_SERVER_KEY}.`,
  ]);
  const { run } = await call("post /start/drafts/{id}/accept", state.draft.id);
  expect((await ended(run)).items).toMatchObject([{ key: "inbox/garden.txt", status: "done" }]);
  expect(await call("get /start")).toMatchObject({ samples: [], draft: null, work: null });
  expect(new Set(first.requests.map(({ headers }) => headers.authorization))).toEqual(
    new Set(["Bearer a-long-secret"]),
  );
  expect(JSON.stringify(state) + readFileSync(join(root, "HARNESS.md"), "utf8")).not.toContain(
    "a-long-secret",
  );
});

test("the draft that made a harness cannot be undone, since no harness would be left", async () => {
  const { call, model, runtime, root } = await empty();
  const { waiting } = await call("post /start/drafts", "", { description: JOB, model, wait: true });
  await call("post /start/drafts/{id}/accept", waiting[0].id);
  const [{ number }] = await listHistory(runtime);
  await expect(undo(runtime, number, "Mira")).rejects.toThrow("undoing it would leave none");
  expect(readdirSync(root)).toContain("HARNESS.md");
});

test("a dropped table becomes the job's table, and is not run unasked", async () => {
  const details = {
    fields: [{ name: "count", type: "number", options: [], description: "How many" }],
    lists: [],
  };
  const result = { count: { quote: "12", value: 12 } };
  const { call, model, api } = await empty(
    drafting({ outline: { ...OUTLINE, kind: "read" }, details, result }),
  );
  await call("put /start/samples/{name}", "orders.csv", "id,text\na,We want 12 chairs\n");
  const { waiting } = await call("post /start/drafts", "", { description: "Count.", model, wait: true });
  const { job, run } = await call("post /start/drafts/{id}/accept", waiting[0].id);
  const { items } = (await api("POST", `/jobs/${job}/runs`, { wait: true })).json;
  expect([run, items]).toMatchObject([null, [{ key: "inbox/orders.csv:2", output: { count: 12 } }]]);
});

test("a draft says what it is about, and accepting it in the inbox also moves its samples, and no later one", async () => {
  const { call, model, api, root } = await empty();
  await call("put /start/samples/{name}", "garden.txt", APPLICATION);
  await call("post /start/drafts", "", { description: JOB, model, wait: true });
  await call("put /start/samples/{name}", "later.txt", "For another job.");
  const [{ id, about }] = (await api("GET", "/inbox")).json.waiting;
  await api("POST", `/inbox/${id}/approve`, { wait: true });
  expect([about, readdirSync(join(root, "inbox")), (await call("get /start")).samples]).toEqual([
    JOB,
    ["garden.txt"],
    ["later.txt"],
  ]);
});

test("an example runs on the person's samples alone, and is not copied over a harness or a folder", async () => {
  const nothing = {
    supplier: null,
    number: { quote: "A-17", value: "A-17" },
    issued: null,
    po: null,
    total: null,
    lines: [],
  };
  const { call, model, ended } = await empty(
    () => ({ json: nothing }),
    folder({ "inbox/mine.txt": "Mine." }),
  );
  await expect(call("post /start/examples/{name}", "resume-screener", { model })).rejects.toThrow(
    "already has inbox",
  );
  await call("put /start/samples/{name}", "mine.txt", "Invoice A-17");
  const { run } = await call("post /start/examples/{name}", "invoices", { model });
  expect((await ended(run)).items).toMatchObject([{ key: "invoices/mine.txt", output: { number: "A-17" } }]);
  await expect(call("post /start/examples/{name}", "assistant", { model })).rejects.toThrow(
    "has a harness already",
  );
});

test("each example that is offered has the job that the offer names", async () => {
  for (const { name, job, takesFiles } of STARTING_EXAMPLES) {
    const { harness } = await harnessesIn(join(EXAMPLES, name)).today();
    expect(job === null || harness.jobs.has(job), name).toBe(true);
    expect(!!job && dropFolderOf(harness.jobs.get(job)) !== undefined, name).toBe(takesFiles);
  }
});

test.skipIf(needs("script"))(
  "at a terminal, the first run offers the console, and keeps its token out of the browser's arguments",
  async () => {
    const { root } = await mocked(
      { "jobs/read.md": front("for-each: inbox/*", "Read it."), "inbox/a.txt": "A." },
      () => "Read.",
    );
    const bin = folder();
    writeFileSync(join(bin, "xdg-open"), `#!/bin/sh\necho "$@" > ${bin}/opened\n`, { mode: 0o755 });
    vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
    onTestFinished(() => vi.unstubAllEnvs());
    const terminal = atTerminal(root, "-C", root, "first-run");
    await terminal.type("Open the console", "\r");
    const page = join(root, ".pitwall/open.html");
    await until(() => expect(readFileSync(join(bin, "opened"), "utf8")).toBe(`${page}\n`));
    const [, url, token] = /url=(.+)\/#token=([\w-]+)/.exec(readFileSync(page, "utf8"));
    const me = await fetch(`${url}/api/me`, { headers: { authorization: `Bearer ${token}` } });
    expect([(await me.json()).role, statSync(page).mode & 0o777]).toEqual(["edit", 0o600]);
    await terminal.type("Keep it to yourself", "\x03");
    expect(await terminal.ended).toBe(0);
  },
);
