import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { ROUTES } from "../../src/server/app.ts";
import { CALLS_A_MINUTE } from "../../src/server/guards.ts";
import { DOCUMENTS } from "../../src/server/routes/documents.ts";
import { START } from "../../src/server/routes/start.ts";
import { addToken, OWNED_TERM_MS, renewToken } from "../../src/store/tokens.ts";
import { pitwall } from "../support/cli.ts";
import { folder, write } from "../support/folder.ts";
import { front, mocked, RESUME, RUBRIC } from "../support/harness.ts";
import { scoring, screening, served, setClock, until } from "./support.ts";

const GATE = { "jobs/gate.md": front("approval: Ship it?") };
const ROLES = ["read", "run", "decide", "edit"];

async function site(files = {}, keys = undefined) {
  const made = await mocked({ ...screening(), ...GATE, ...files }, scoring, keys);
  return { ...made, ...(await served(made.root)) };
}

/** fetch would not send another Host, or a path as it is written. */
const raw = (url, path, headers) =>
  new Promise((resolve) =>
    request(url, { path, headers }, (response) => resolve(response.resume().statusCode)).end(),
  );

describe("who may call", () => {
  test("no route answers without a token of its role", async () => {
    const { as, tokenFor, harness, requests } = await site();
    const tokens = await Promise.all(ROLES.map((role) => tokenFor(role, role)));
    for (const { method, path, role } of ROUTES) {
      // Each route gets a minute of its own, since there are more routes than wrong tokens are allowed in one.
      setClock(Date.now() + 60_000);
      const call = async (token) =>
        (await as(token)(method.toUpperCase(), path.replace("{job}", "screen").replace(/\{\w+\}/g, "x")))
          .status;
      expect([await call(undefined), await call("pw_wrong")], path).toEqual([401, 401]);
      for (const lesser of tokens.slice(0, ROLES.indexOf(role))) expect(await call(lesser), path).toBe(403);
      if (role !== "edit") expect(role === "read", path).toBe(method === "get");
    }
    expect([await harness.runs(), requests]).toEqual([[], []]);
  });

  test("a token works until it is revoked, which also ends its events, and is stored only as a hash", async () => {
    const { root, url, as } = await site();
    const { token, link } = (await pitwall(root, "token", "add", "Mira Shah", "--role", "run", "--json"))
      .json;
    expect(link).toBe(`${url}/#token=${token}`);
    expect((await as(token)("GET", "/me")).json).toEqual({ name: "Mira Shah", role: "run" });
    for (const name of readdirSync(join(root, ".pitwall")))
      expect(readFileSync(join(root, ".pitwall", name)).includes(token)).toBe(false);
    const events = as(token)("GET", "/events");
    expect((await pitwall(root, "token", "revoke", "Mira Shah")).code).toBe(0);
    expect((await events).text).toContain('"type":"change"');
    expect((await as(token)("GET", "/me")).status).toBe(401);
  });

  test("the owner's link ends with its server", async () => {
    const { root, token, close } = await site();
    await close();
    expect((await (await served(root)).as(token)("GET", "/me")).status).toBe(401);
  });

  test("another site is refused by its Host or its Origin, even with a token", async () => {
    const { url, token, api, harness } = await site();
    const authorization = `Bearer ${token}`;
    for (const path of ["/", "/api/me"])
      expect(await raw(url, path, { authorization, host: "rebound.test" })).toBe(403);
    for (const origin of ["http://other.test", "null", "http://127.0.0.1:1"]) {
      const { status, headers } = await api("POST", "/jobs/gate/runs", {}, { origin });
      expect([status, headers.get("access-control-allow-origin")]).toEqual([403, null]);
    }
    expect(await harness.runs()).toEqual([]);
    expect((await api("GET", "/me", undefined, { origin: url })).status).toBe(200);
  });

  test("size and rate are limited, for each token by itself", async () => {
    const { api, as, tokenFor } = await site();
    expect((await api("POST", "/jobs/gate/runs", { input: { a: "x".repeat(1_100_000) } })).status).toBe(413);
    setClock(Date.now());
    const busy = as(await tokenFor("busy", "read"));
    for (let call = 0; call < CALLS_A_MINUTE; call += 50)
      await Promise.all(Array.from({ length: 50 }, () => busy("GET", "/me")));
    expect([(await busy("GET", "/me")).status, (await api("GET", "/me")).status]).toEqual([429, 200]);
    setClock(Date.now() + 60_000);
    expect((await busy("GET", "/me")).status).toBe(200);
  });
});

describe("no path leaves the workspace", () => {
  test.each(["../x.txt", "..\\x.txt", "/x.txt", "../jobs/x.md", ".env", "a\0.txt", `${"n".repeat(300)}.txt`])(
    "a file named %j is refused",
    async (name) => {
      const { root, api } = await site();
      expect((await api("PUT", `/jobs/screen/files/${encodeURIComponent(name)}`, "Text.")).status).toBe(400);
      expect(readdirSync(join(root, "inbox"))).toEqual(["ada.txt"]);
    },
  );

  test("a folder that is a link to elsewhere, or a part of the harness, takes no file", async () => {
    const outside = folder();
    const { root, api } = await site({
      "jobs/a.md": front("for-each: away/*", "Go."),
      "jobs/b.md": front("for-each: tools/*", "Go."),
    });
    symlinkSync(outside, join(root, "away"));
    for (const job of ["a", "b"])
      expect((await api("PUT", `/jobs/${job}/files/x.js`, "Text.")).status).toBe(400);
    expect([readdirSync(outside), existsSync(join(root, "tools"))]).toEqual([[], false]);
  });

  test("a file's input must be one that an agent could read", async () => {
    const outside = join(folder({ "x.txt": "Outside." }), "x.txt");
    const files = {
      "jobs/read.md": front("inputs: { file: file }", "Read it."),
      ".env": "A=b",
      "pay/x.txt": "Pay.",
    };
    const { api, requests } = await site(files, "tools: []\npermissions: { deny: [Read(pay/**)] }");
    const run = async (file) =>
      (await api("POST", "/jobs/read/runs", { input: { file }, wait: true })).status;
    for (const file of [outside, "../x.txt", ".env", "pay/x.txt", "package.json"])
      expect(await run(file), file).toBe(400);
    expect(requests).toEqual([]);
    expect(await run("inbox/ada.txt")).toBe(200);
  });

  test("a report is given as text, and not once it has become a link to elsewhere", async () => {
    const job = front('report: { template: context/r.html, to: "r.html" }', "Go.");
    const { root, api, harness } = await site({
      "jobs/r.md": job,
      "context/r.html": "<p>{{ problems.size }}</p>",
    });
    const path = `/runs/${(await harness.run("r")).run}/report`;
    const { text, headers } = await api("GET", path);
    expect([text.trim(), headers.get("content-type")]).toEqual(["<p>0</p>", "text/plain; charset=utf-8"]);
    rmSync(join(root, "r.html"));
    symlinkSync(join(folder({ "x.txt": "Outside." }), "x.txt"), join(root, "r.html"));
    expect((await api("GET", path)).status).toBe(404);
  });

  test("only the console's own files are served", async () => {
    const { url } = await site();
    expect(await raw(url, "/")).toBe(200);
    for (const path of ["/../cli/main.cjs", "/%2e%2e/cli/main.cjs", "/..%2fcli%2fmain.cjs", "/HARNESS.md"])
      expect(await raw(url, path), path).toBeOneOf([400, 404]);
  });
});

test("a dropped file takes the place of no other, and one that the job would not take is not kept", async () => {
  const { root, api } = await site({ "jobs/pdf.md": front("for-each: inbox/*.pdf", "Go.") });
  const drop = async (job, text) => (await api("PUT", `/jobs/${job}/files/ada.txt`, text)).json;
  expect([await drop("screen", RESUME), await drop("screen", "Another.")]).toEqual([
    { path: "inbox/ada.txt" },
    { path: "inbox/ada-2.txt" },
  ]);
  expect((await drop("pdf", "A third.")).error).toContain("inbox/*.pdf");
  expect(readdirSync(join(root, "inbox"))).toEqual(["ada-2.txt", "ada.txt"]);
});

test("a body may be absent, or come without a length", async () => {
  const { url, token } = await site();
  for (const body of [undefined, "{}"]) {
    const sent = request(`${url}/api/jobs/gate/runs`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
    });
    if (body) sent.write(body);
    else for (const name of ["content-length", "transfer-encoding"]) sent.removeHeader(name);
    expect((await once(sent.end(), "response"))[0].resume().statusCode).toBe(200);
  }
});

test("two people who decide at once get one decision", async () => {
  const { root, api, as, tokenFor, harness } = await site();
  const [one, other] = [
    as(await tokenFor("One", "decide")),
    (await served(root)).as(await tokenFor("Other", "decide")),
  ];
  const [{ id, run }] = (await api("POST", "/jobs/gate/runs", { wait: true })).json.waiting;
  const statuses = async (...calls) => (await Promise.all(calls)).map(({ status }) => status).sort();
  expect(await statuses(one("POST", `/inbox/${id}/approve`), other("POST", `/inbox/${id}/reject`))).toEqual([
    200, 409,
  ]);
  expect((await harness.show(run)).decisions).toMatchObject([{ by: expect.stringMatching(/^(One|Other)$/) }]);

  const [item] = (await harness.run("screen")).items;
  const path = `/results/${item.run}/decisions`;
  expect(
    await statuses(one("POST", path, { verdict: "pass" }), other("POST", path, { verdict: "maybe" })),
  ).toEqual([200, 409]);
  expect((await api("GET", `/results/${item.run}`)).json).toMatchObject({
    verdict: "shortlist",
    decisions: [{}],
  });
});

describe("results", () => {
  const RESUMES = Object.fromEntries(
    Array.from({ length: 9 }, (_, n) => [
      `inbox/${n === 4 ? "Émile" : `cv-${n}`}.txt`,
      `${RESUME}${n % 3 ? "strong" : "weak"} ${n}`,
    ]),
  );
  async function all(api, query) {
    const rows = [];
    for (let after = ""; after !== null; ) {
      const { json } = await api("GET", `/jobs/screen/results?limit=3&${query}${after && `&after=${after}`}`);
      rows.push(...json.results);
      after = json.next;
    }
    return rows;
  }

  test("are paged in each order with no row lost or repeated, and filtered", async () => {
    const { api, harness } = await site({ ...RESUMES, "inbox/scan.png": "?" });
    await harness.run("screen");
    for (const sort of ["date", "item", "total", "verdict", "decision"]) {
      const [up, down] = [
        await all(api, `sort=${sort}&order=asc`),
        await all(api, `sort=${sort}&order=desc`),
      ];
      expect(new Set(up.map(({ key }) => key)).size).toBe(11);
      expect(down).toEqual(up.toReversed());
    }
    expect((await all(api, "sort=total")).map(({ total }) => total)).toEqual([
      ...Array(7).fill(10),
      6,
      6,
      6,
      null,
    ]);
    const keys = async (query) => (await all(api, `sort=item&${query}`)).map(({ key }) => key.slice(6, -4));
    expect(await keys("search=CV 3")).toEqual(["cv-3"]);
    expect(await keys("verdict=maybe")).toEqual(["cv-0", "cv-3", "cv-6"]);
    expect([await keys("search=EMI"), await keys("search=%25"), await keys("status=blocked")]).toEqual([
      ["Émile"],
      [],
      ["scan"],
    ]);
    for (const query of ["after=x", "sort=x", "limit=0", "limit=501", "sotr=item"])
      expect((await api("GET", `/jobs/screen/results?${query}`)).status, query).toBe(400);
  });

  test("of an older rubric are marked, and scored again from the store with their decisions kept", async () => {
    const { root, api, harness, requests } = await site();
    const [{ run }] = (await harness.run("screen")).items;
    await api("POST", `/results/${run}/decisions`, { verdict: "pass", note: "Too far away." });
    write(root, { "jobs/other.md": "Unrelated." });
    expect((await harness.results("screen")).results).toMatchObject([{ outdated: false }]);
    rmSync(join(root, "inbox/ada.txt"));
    write(root, {
      "context/rubric.md": RUBRIC.replace("shortlist: 8", "shortlist: 11"),
      "inbox/new.txt": `${RESUME}New.`,
    });
    expect((await harness.results("screen")).results).toMatchObject([
      { outdated: true, verdict: "shortlist" },
    ]);
    expect((await api("POST", "/jobs/screen/rescore", { wait: true })).json.status).toBe("done");
    expect((await harness.results("screen")).results).toMatchObject([
      {
        key: "inbox/ada.txt",
        outdated: false,
        verdict: "maybe",
        decision: { verdict: "pass", note: "Too far away." },
      },
    ]);
    expect((await api("GET", `/results/${run}`)).json.replaced).toBe(true);
    expect([(await api("POST", "/jobs/screen/rescore")).status, requests.length]).toEqual([400, 2]);
  });

  test("are exported whole, and no cell is a formula", async () => {
    const { api, harness } = await site(RESUMES);
    const [{ run }] = (await harness.run("screen")).items;
    await api("POST", `/results/${run}/decisions`, { verdict: "pass", note: '=SUM(1,"2")' });
    const rows = parse((await api("GET", "/jobs/screen/results.csv?sort=item")).text, {
      columns: true,
      bom: true,
    });
    expect(rows).toHaveLength(10);
    expect(rows[0]).toMatchObject({
      key: "inbox/ada.txt",
      total: "10",
      Ownership: "5",
      decision: "pass",
      note: `'=SUM(1,"2")`,
    });
  });
});

test("a run is answered as soon as it has begun, and its events are live, also for another process's run", async () => {
  const { root, url, token, api } = await site();
  const response = await fetch(`${url}/api/events`, { headers: { authorization: `Bearer ${token}` } });
  const heard = [];
  response.body
    .pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (text) => void heard.push(text) }))
    .catch(() => {});
  await until(() => expect(heard.join("")).toContain("change"));
  heard.length = 0;
  await pitwall(root, "run", "gate");
  await until(() => expect(heard.join("")).toContain("change"));
  expect((await api("POST", "/jobs/screen/runs")).json.status).toBe("running");
  await until(() => expect(heard.join("")).toMatch(/"type":"item".*"status":"done"/));
});

test("each route answers as the OpenAPI document says", async () => {
  const { root, as, tokenFor } = await site({ "jobs/team/a b.md": "Go." });
  const api = as(await tokenFor("Mira", "edit"));
  const document = (await api("GET", "/openapi.json")).json;
  const ajv = formats(new Ajv({ strict: false })).addSchema(document, "api");
  const tried = new Set([
    // These need a folder with no harness, so tests/drafting/routes.test.ts holds them to the document.
    ...START.map(({ method, path }) => `${method} ${path}`),
    "get /events",
    "get /jobs/{job}/neighbours",
    "get /jobs/{job}/results.csv",
    "get /jobs/{job}/results.xlsx",
    "get /runs/{run}/report",
    // documents.test.ts holds these to the document.
    ...DOCUMENTS.map(({ path }) => `get ${path}`),
    "post /inbox/{id}/answer",
    "post /conversations/{id}/answers",
  ]);
  async function call(route, parts = [], body = undefined) {
    const [method, path] = route.split(" ");
    const { status, json } = await api(
      method.toUpperCase(),
      path.replace(/\{\w+\}/g, () => encodeURIComponent(parts.shift())),
      body,
    );
    const { $ref } = document.paths[`/api${path}`][method].responses[200].content["application/json"].schema;
    expect([status, ajv.validate(`api${$ref}`, json) || ajv.errorsText()], route).toEqual([200, true]);
    tried.add(route);
    return json;
  }
  const wait = { wait: true };
  await call("put /keys/{name}", ["SOME_KEY"], { value: "a-long-secret" });
  await call("post /tokens", [], { name: "Noor", role: "read" });
  await call("post /tokens/revoke", [], { name: "Noor" });
  for (const route of ["get /keys", "get /tokens", "get /files"]) await call(route);
  await call("put /jobs/{job}/files/{name}", ["screen", "b.txt"], `${RESUME}B.`);
  const [{ run }] = (await call("post /jobs/{job}/runs", ["screen"], wait)).items;
  expect((await call("post /jobs/{job}/runs", ["team/a b"], wait)).status).toBe("done");
  await call("post /results/{run}/decisions", [run], { verdict: "pass" });
  await call("post /results/{run}/corrections", [run], { path: "ownership", value: 3 });
  await call("post /jobs/{job}/decisions", ["screen"], { verdict: "maybe", results: [{ run, seen: 1 }] });
  await call("put /jobs/{job}/files/{name}", ["screen", "c.pdf"], "No PDF.");
  await call("post /results/{run}/remove", [
    (await call("post /jobs/{job}/runs", ["screen"], wait)).items[0].run,
  ]);
  await call("post /results/{run}/calibrate", [run], { feedback: "Too high.", ...wait });
  for (const route of ["get /results/{run}", "get /runs/{run}", "post /runs/{run}/resume"])
    await call(route, [run]);
  for (const verb of ["approve", "reject"]) {
    await call("post /jobs/{job}/runs", ["gate"], wait);
    const [{ id }] = (await call("get /inbox")).waiting;
    await call(`post /inbox/{id}/${verb}`, [id], wait);
    await call("get /inbox/{id}", [id]);
  }
  await call("post /runs/{run}/cancel", [(await call("post /jobs/{job}/runs", ["gate"], wait)).run]);
  write(root, { "context/rubric.md": RUBRIC.replace("some", "a little") });
  await call("post /jobs/{job}/rescore", ["screen"], wait);
  expect((await call("get /versions/{version}", [(await call("get /harness")).version])).files).toEqual([
    "context/rubric.md",
  ]);
  expect((await call("get /jobs/{job}/trend", ["screen"])).changes).toMatchObject([{ kind: "harness" }]);
  const { path, text } = await call("get /files/{path}", ["context/rubric.md"]);
  const changes = [{ path, before: text, text: text.replace("none", "nothing") }];
  await call("post /edits/preview", [], { job: "screen", changes, ...wait });
  for (const route of ["post /edits/check", "post /edits"]) await call(route, [], { changes });
  await call("post /edits/undo", [], { number: (await call("get /versions")).versions[0].number });
  await call("get /jobs/{job}/results", ["screen"]);
  await call("post /conversations/{id}/messages", ["c"], { text: "Hello." });
  expect((await call("get /conversations/{id}", ["c"])).turns).toMatchObject([{ prompt: "Hello." }]);
  await call("post /conversations/{id}/end", ["c"]);
  await call("get /conversations");
  await call("get /jobs/{job}/agreement", ["screen"]);
  await call("post /jobs/{job}/agreement", ["screen"], { wait: true });
  await call("get /runs/{run}/stages", [(await call("get /jobs/{job}/standing", ["screen"])).last.run]);
  for (const route of ["get /me", "get /runs", "get /openapi.json"]) await call(route);
  expect([...tried].sort()).toEqual(ROUTES.map(({ method, path }) => `${method} ${path}`).sort());
});

test("the token of a server on another machine lapses once that stops renewing it", async () => {
  const { runtime, as } = await served((await mocked({}, () => "Fine.")).root);
  const { database } = await runtime.store.open();
  const token = await addToken(database, { name: "Owner", role: "decide" }, '["elsewhere",1,null,"x"]');
  const statusAfter = async (ms) => {
    setClock(Date.now() + ms);
    return (await as(token)("GET", "/runs")).status;
  };
  expect(await statusAfter(OWNED_TERM_MS - 5000)).toBe(200);
  await renewToken(database, token);
  expect([await statusAfter(OWNED_TERM_MS - 5000), await statusAfter(10_000)]).toEqual([200, 401]);
});
