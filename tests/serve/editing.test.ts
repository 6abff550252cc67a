import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { describe, expect, test } from "vitest";
import { ROUTES } from "../../src/server/app.ts";
import { saveVersion } from "../../src/store/versions.ts";
import { folder, write } from "../support/folder.ts";
import { front, mocked, RESUME, RUBRIC, scorecard } from "../support/harness.ts";
import { scoring, screening, served, setClock } from "./support.ts";

const PATH = "context/rubric.md";
const STRICT = RUBRIC.replace("maybe: 6", "maybe: 7");
const change = (text, before = RUBRIC, path = PATH) => ({ changes: [{ path, before, text }] });

async function site(files = {}, handler = scoring) {
  const made = await mocked({ ...screening(), ...files }, handler);
  const server = await served(made.root);
  const [mira, noor] = [await server.tokenFor("Mira", "edit"), await server.tokenFor("Noor", "edit")].map(
    server.as,
  );
  const read = (path = PATH) => readFileSync(join(made.root, path), "utf8");
  const history = async () => (await mira("GET", "/versions")).json.versions;
  return { ...made, ...server, mira, noor, read, history };
}

function repository(root) {
  const git = (...args) => execFileSync("git", args, { cwd: root, encoding: "utf8" }).trim();
  git("init", "-q");
  git("config", "user.name", "Owner");
  git("config", "user.email", "owner@example.com");
  git("add", "HARNESS.md", "jobs", "context");
  git("commit", "-qm", "Start");
  return git;
}

/** Every file but the store's. */
const filesIn = (root) =>
  Object.fromEntries(
    globSync("**", { cwd: root, dot: true, ignore: ".pitwall/**" }).map((path) => [
      path,
      readFileSync(join(root, path), "utf8"),
    ]),
  );

describe("saving", () => {
  test("an edit keeps the file's BOM and line ends, is committed and listed at once, and its undo gives the same bytes", async () => {
    const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
    const { root, mira, noor, read, history } = await site({ [PATH]: windows(RUBRIC) });
    const git = repository(root);
    expect((await mira("GET", `/files/${encodeURIComponent(PATH)}`)).json).toEqual({
      path: PATH,
      kind: "rubric",
      text: RUBRIC,
    });
    const { json } = await mira("POST", "/edits", { ...change(STRICT), note: "Ask more of a maybe." });
    expect([json.status, read()]).toEqual(["done", windows(STRICT)]);
    expect(git("show", "--format=%B", "--name-only")).toBe(
      `Ask more of a maybe\n\nSaved by Mira.\n\n\n${PATH}`,
    );
    expect((await mira("GET", "/inbox")).json.total).toBe(0);

    await noor("POST", "/edits/undo", { number: (await history())[0].number });
    expect([read(), git("status", "--porcelain", "context")]).toEqual([windows(RUBRIC), ""]);
    const [undone, edited, first] = await history();
    expect([undone.change, edited.change, first.change]).toEqual([
      { title: "Undo: Ask more of a maybe", by: "Noor" },
      { title: "Ask more of a maybe", by: "Mira" },
      null,
    ]);
    expect(undone.version).toBe(first.version);
    const diffOf = async ({ version, number }) =>
      (await mira("GET", `/versions/${version}?number=${number}`)).json.diff;
    expect(await diffOf(undone)).toMatch(/^-verdicts.*maybe: 7.*\n\+verdicts.*maybe: 6/m);
    expect(await diffOf(edited)).toMatch(/^-verdicts.*maybe: 6.*\n\+verdicts.*maybe: 7/m);
    expect(await diffOf(first)).toBe("");
    expect((await noor("POST", "/edits/undo", { number: edited.number })).json.error).toContain(
      "undone already",
    );
  });

  test("a change by hand is listed before any run, and after it is taken back the next diff is from the right version", async () => {
    const { root, harness, mira, history } = await site();
    const first = (await mira("GET", "/harness")).json.version;
    write(root, { [PATH]: STRICT });
    const { version, versions } = (await mira("GET", "/harness")).json;
    expect(versions.map((each) => each.version)).toEqual([version, first]);
    // Only a run in another process sees the old text come back.
    write(root, { [PATH]: RUBRIC });
    await harness.run("screen");
    write(root, { [PATH]: RUBRIC.replace("none", "nothing") });
    const [last, ...earlier] = await history();
    expect(earlier.map((each) => each.version)).toEqual([first, version, first]);
    expect(
      (await mira("GET", `/versions/${last.version}`)).json.diff.match(/^[-+][^-+].*|^[-+]- .*/gm),
    ).toEqual(["-- 1: none", "+- 1: nothing"]);
    expect((await mira("POST", "/edits/undo", { number: last.number })).status).toBe(400);
  });

  test("an accepted proposal is listed under its title, and can be undone", async () => {
    const { harness, mira, history, read } = await site({}, ({ system }) =>
      system.includes("A person disagrees")
        ? { json: { cause: "Too kind.", rule: "Be strict.", should: { "screen.verdict": "shortlist" } } }
        : { json: scorecard() },
    );
    await harness.run("screen");
    const { waiting } = await harness.calibrate("screen", "ada", "Be strict.");
    await harness.approve(waiting[0].id, { by: "Ines" });
    const [{ number, change: made }] = await history();
    expect([made, read("knowledge/jobs/screen.md")]).toEqual([
      { title: "Calibrate screen: Be strict", by: "Ines" },
      expect.stringContaining("Be strict."),
    ]);
    await mira("POST", "/edits/undo", { number });
    const [undone, , first] = await history();
    expect(undone.version).toBe(first.version);
  });

  test("a process that is behind adds nothing to the history, and prune erases only its old entries", async () => {
    const { runtime, harness, mira, history } = await site();
    const old = (await runtime.harnesses.today()).harness;
    await mira("POST", "/edits", change(STRICT));
    await (await runtime.store.open()).database.transaction((sql) => saveVersion(sql, old));
    await harness.prune({ olderThan: 30 });
    expect((await history()).map(({ number }) => number)).toEqual([2, 1]);
    setClock(Date.now() + 40 * 86_400_000);
    await mira("POST", "/edits", change(STRICT.replace("none", "nil"), STRICT));
    await harness.prune({ olderThan: 30 });
    const [{ version, number }, ...earlier] = await history();
    expect(earlier.map((each) => each.number)).toEqual([2]);
    expect((await mira("GET", `/versions/${version}`)).json.diff).toContain("+- 1: nil");
    expect((await mira("POST", "/edits/undo", { number })).json.status).toBe("done");
  });

  test("an undo keeps later changes to other lines, and is refused if they are to the same", async () => {
    const { mira, read, history } = await site();
    const worded = STRICT.replace("none", "nothing");
    await mira("POST", "/edits", change(STRICT));
    await mira("POST", "/edits", change(worded, STRICT));
    await mira("POST", "/edits", change(worded.replace("nothing", "nil"), worded));
    const [, second, first] = await history();
    expect((await mira("POST", "/edits/undo", { number: second.number })).status).toBe(409);
    await mira("POST", "/edits/undo", { number: first.number });
    expect(read()).toBe(RUBRIC.replace("none", "nil"));
    await mira("POST", "/edits", change("New.\n", null, "context/new.md"));
    await mira("POST", "/edits/undo", { number: (await history())[0].number });
    expect(() => read("context/new.md")).toThrow("ENOENT");
  });

  test("several files are saved together or not at all, and errors made by hand can be mended", async () => {
    const { root, mira, read } = await site();
    const [job, before] = [read("jobs/screen.md"), filesIn(root)];
    const moved = [...change(null).changes, ...change(RUBRIC, null, "context/sales.md").changes];
    const { json } = await mira("POST", "/edits/check", { changes: moved });
    expect(json).toMatchObject({
      loads: false,
      problems: [{ file: "jobs/screen.md", line: 3, severity: "error" }],
    });
    expect((await mira("POST", "/edits", { changes: moved })).json.error).toContain("would not load");
    const unwritable = [
      ...change(STRICT).changes,
      ...change("x", null, "context/a").changes,
      ...change("x", null, "context/a/b").changes,
    ];
    expect((await mira("POST", "/edits", { changes: unwritable })).json.error).toContain(
      "nothing was changed",
    );
    expect(filesIn(root)).toEqual(before);

    write(root, { "jobs/screen.md": "---\nrubrik: x\n" });
    const mended = change(job.replace("rubric.md", "sales.md"), "---\nrubrik: x\n", "jobs/screen.md");
    expect((await mira("POST", "/edits", { changes: [...moved, ...mended.changes] })).json.status).toBe(
      "done",
    );
    expect([existsSync(join(root, PATH)), (await mira("GET", "/harness")).json.errors]).toEqual([false, []]);
  });

  test("of two people who save at once, the second is refused, and is given the other's change and a text with both", async () => {
    const { root, mira, tokenFor, read } = await site();
    // Each has a server of their own, so only the store can put the two in order.
    const noor = (await served(root)).as(await tokenFor("Omar", "edit"));
    const texts = [STRICT, RUBRIC.replace("none", "nothing")];
    const answers = await Promise.all(
      [mira, noor].map((api, at) => api("POST", "/edits", change(texts[at]))),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
    const late = answers.findIndex(({ status }) => status === 409);
    expect(read()).toBe(texts[1 - late]);
    const [{ theirs, merged, diff }] = (await noor("POST", "/edits/check", change(texts[late]))).json
      .conflicts;
    expect([theirs, diff]).toEqual([
      read(),
      expect.stringMatching(late ? /\+verd.*maybe: 7/ : /\+- 1: nothing/),
    ]);
    await noor("POST", "/edits", change(merged, theirs));
    expect(read()).toBe(STRICT.replace("none", "nothing"));
  });

  test("two edits of different files that would break the harness together are not both saved", async () => {
    const { mira, noor, read, history } = await site({ "context/spare.md": RUBRIC });
    const job = read("jobs/screen.md");
    const answers = await Promise.all([
      mira("POST", "/edits", change(null, RUBRIC, "context/spare.md")),
      noor("POST", "/edits", change(job.replace("rubric.md", "spare.md"), job, "jobs/screen.md")),
    ]);
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 400]);
    expect([(await mira("GET", "/harness")).json.errors, (await history()).length]).toEqual([[], 2]);
  });
});

test("a preview tries five results from the best to the worst, says which would change, and alters nothing", async () => {
  const names = ["a", "b", "c", "d", "e", "weak"];
  const { root, harness, mira } = await site({
    ...Object.fromEntries(names.map((name) => [`inbox/${name}.txt`, `${RESUME}I am ${name}.`])),
    "jobs/other.md": front(
      "for-each: inbox/*\nfields: { total: number }\nchecks: [{ assert: answer.total > 0 }]",
      "Read it.",
    ),
  });
  const preview = () => mira("POST", "/edits/preview", { job: "screen", ...change(STRICT), wait: true });
  expect((await preview()).json.error).toContain("no results to try this on");
  await harness.run("screen");
  const before = [filesIn(root), await harness.results("screen")];
  expect((await mira("POST", "/edits/check", change(STRICT))).json.jobs).toEqual(["screen"]);
  const { output } = (await preview()).json;
  expect(output.map(({ kind }) => kind)).toEqual(["same", "same", "same", "same", "changes"]);
  expect(output[4]).toEqual({ name: "inbox/weak.txt", kind: "changes", before: "maybe", after: "pass" });
  expect([filesIn(root), await harness.results("screen")]).toEqual(before);
});

test("a preview of a change to fields shows the values that would differ", async () => {
  const job = front("for-each: inbox/*\nfields:\n  name: text\n  year: number", "Read it.");
  const { harness, mira } = await site({ "jobs/read.md": job }, (request) => {
    const name = {
      quote: "Ada Okafor",
      value: JSON.stringify(request).includes("Surname") ? "Okafor" : "Ada Okafor",
    };
    return { json: { name, year: { quote: "of quota in 2025", value: 2025 } } };
  });
  await harness.run("read");
  const edit = change(job.replace("text", "{ type: text, description: Surname }"), job, "jobs/read.md");
  expect((await mira("POST", "/edits/preview", { job: "read", ...edit, wait: true })).json.output).toEqual([
    { name: "inbox/ada.txt", kind: "changes", before: "name: Ada Okafor", after: "name: Okafor" },
  ]);
});

describe("what may be changed, and by whom", () => {
  test("no route lets a role below edit change a harness file or a key", async () => {
    const reading = (pattern) => front(`for-each: "${pattern}"`, "Read it.");
    const jobs = {
      "jobs/own.md": reading("context/*"),
      "jobs/code.md": reading("tools/*"),
      "jobs/linked.md": reading("link/*"),
      "jobs/top.md": reading("*"),
    };
    const { root, as, tokenFor, mira, history } = await site(jobs);
    symlinkSync(join(root, "context"), join(root, "link"));
    await mira("PUT", "/keys/OWN_KEY", { value: "a-secret-value" });
    const [item] = (await mira("POST", "/jobs/screen/runs", { wait: true })).json.items;
    const saved = (await mira("POST", "/edits", change(STRICT))).json;
    const tried = (
      await mira("POST", "/edits/preview", { job: "screen", ...change(RUBRIC, STRICT), wait: true })
    ).json;
    const { number } = (await history())[0];
    const parts = {
      job: ["screen", "own", "code", "linked", "top"],
      name: ["OWN_KEY", "rubric.md", "tool.js", ".env", "../HARNESS.md", `../${PATH}`],
      path: [PATH],
      run: [item.run, saved.run, tried.run],
      id: [saved.name, saved.run, tried.run],
    };
    const pathsOf = (path) => {
      const [whole, name] = /\{(\w+)\}/.exec(path) ?? [];
      return whole
        ? (parts[name] ?? ["x"]).flatMap((part) => pathsOf(path.replace(whole, encodeURIComponent(part))))
        : [path];
    };
    const given = {
      ...change(RUBRIC, STRICT),
      number,
      job: "screen",
      value: "another",
      name: "Eve",
      role: "edit",
      text: "Undo it.",
      wait: true,
    };
    const guarded = () => Object.entries(filesIn(root)).filter(([path]) => !/^(inbox|reports)\//.test(path));
    const before = guarded();

    for (const role of ["read", "run", "decide"]) {
      const api = as(await tokenFor(role, role));
      for (const route of ROUTES.filter(({ path }) => path !== "/events")) {
        // Each route is sent those of the values that it takes, so that it gets past its validation.
        const keys = Object.keys(route.body?.shape ?? {}).filter((key) => key in given);
        const body =
          route.body === "bytes"
            ? "Changed."
            : route.body && Object.fromEntries(keys.map((key) => [key, given[key]]));
        for (const path of pathsOf(route.path)) {
          const { status, text } = await api(route.method.toUpperCase(), path, body);
          if (route.role === "edit") expect(status, path).toBe(403);
          expect([status === 429, text.includes("a-secret-value")], path).toEqual([false, false]);
        }
        expect(guarded(), `${role}: ${route.method} ${route.path}`).toEqual(before);
      }
    }
    expect((await mira("GET", "/inbox")).json.waiting).toEqual([]);
    expect((await mira("GET", "/tokens")).text).not.toContain("Eve");
  });

  test("nor can such a role have an agent change them, even if it approves each call", async () => {
    const paths = [PATH, "HARNESS.md", "tools/new.js", ".env", "link/rubric.md", "notes.md"];
    const calls = paths.map((file_path) => ({ tool: "Write", args: { file_path, content: "Changed.\n" } }));
    const { root } = await mocked(
      screening(),
      (_, number) => (number === 0 ? { calls } : "Done."),
      "tools: [Write]",
    );
    symlinkSync(join(root, "context"), join(root, "link"));
    const { as, tokenFor } = await served(root);
    const api = as(await tokenFor("Eve", "decide"));
    const before = filesIn(root);
    let { json: run } = await api("POST", "/conversations/c/messages", { text: "Change them." });
    while (run.status === "waiting")
      run = (await api("POST", `/inbox/${run.waiting[0].id}/approve`, { wait: true })).json;
    expect(filesIn(root)).toEqual({ ...before, "notes.md": "Changed.\n" });
  });

  test("nor can it have a proposal revised into code, and accept that", async () => {
    const proposal = (file_path, content) => ({ reason: "Asked for.", changes: [{ file_path, content }] });
    const { root } = await mocked(
      {},
      ({ system, turn }) => {
        if (system.includes("You revise")) return { json: proposal("tools/lib/own.js", "export {};\n") };
        return turn === 0
          ? { calls: [{ tool: "Propose", args: proposal("knowledge/a.md", "A.\n") }] }
          : "Done.";
      },
      "tools: [Propose]",
    );
    const { as, tokenFor } = await served(root);
    const [eve, mira] = [as(await tokenFor("Eve", "decide")), as(await tokenFor("Mira", "edit"))];
    const waiting = async () => (await eve("GET", "/inbox")).json.waiting[0].id;
    const before = filesIn(root);
    await eve("POST", "/conversations/c/messages", { text: "Keep a note." });
    await eve("POST", `/inbox/${await waiting()}/answer`, { text: "Make it a tool.", wait: true });
    const accept = async (api) => api("POST", `/inbox/${await waiting()}/approve`, { wait: true });
    const { status, json } = await accept(eve);
    expect([status, json.error, filesIn(root)]).toEqual([403, expect.stringContaining("own.js"), before]);
    await accept(mira);
    expect(filesIn(root)).toEqual({ ...before, "tools/lib/own.js": "export {};\n" });
  });

  test("an undo does not write through a link that has taken its file's place", async () => {
    const { root, mira, history } = await site({ "context/note.md": "Old.\n" });
    const outside = folder({ "note.md": "New.\n" });
    await mira("POST", "/edits", change("New.\n", "Old.\n", "context/note.md"));
    const [{ number }] = await history();
    rmSync(join(root, "context/note.md"));
    symlinkSync(join(outside, "note.md"), join(root, "context/note.md"));
    expect((await mira("POST", "/edits/undo", { number })).status).toBe(400);
    expect(filesIn(outside)).toEqual({ "note.md": "New.\n" });
  });

  test("no path leads out of the harness's own files", async () => {
    const outside = folder({ "private.md": "Private words.\n" });
    const { root, mira } = await site({ "notes.txt": "Private words.\n" });
    repository(root);
    await mira("PUT", "/keys/OWN", { value: "Private words" });
    const links = {
      out: outside,
      "file.md": join(outside, "private.md"),
      "env.md": "../.env",
      "git.md": "../.git/config",
      store: "../.pitwall",
      "none.md": join(outside, "new.md"),
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, "context", name));
    const paths = [
      ...[
        "..",
        "../x.md",
        "context/../../x.md",
        "context/../notes.txt",
        join(outside, "private.md"),
        join(root, PATH),
        "notes.txt",
        "inbox/ada.txt",
      ],
      ...[
        ".env",
        ".ENV",
        "context/.env",
        "context/.env.local",
        ".pitwall/x",
        "context/.pitwall/x",
        ".git/config",
        ".git/hooks/pre-commit",
        "skills/a/.GIT/config",
        ".gitignore",
      ],
      ...[
        "context/out/private.md",
        "context/out/new.md",
        "context/file.md",
        "context/env.md",
        "context/git.md",
        "context/store/x",
        "context/none.md",
      ],
      ...[
        "context\\..\\.env",
        "%2e%2e/x.md",
        "context%2f..%2f.env",
        "．．/x.md",
        "context/x\0.md",
        "context/x\n.md",
        "./context/x.md",
        "context//x.md",
        "context/",
        "context",
        `context/${"x".repeat(300)}`,
      ],
    ];
    const state = () => [
      filesIn(outside),
      ...[".env", ".git/config", "notes.txt"].map((path) => readFileSync(join(root, path), "utf8")),
    ];
    const before = state();
    for (const path of paths) {
      const answers = [
        await mira("GET", `/files/${encodeURIComponent(path)}`),
        await mira("POST", "/edits/check", change("x", null, path)),
        await mira("POST", "/edits/preview", { job: "screen", ...change("x", null, path) }),
        await mira("POST", "/edits", change("x", null, path)),
        await mira("POST", "/edits", change(null, "Private words.\n", path)),
      ];
      for (const { status, text } of answers) {
        expect([400, 404], path).toContain(status);
        expect(text, path).not.toContain("Private words");
      }
    }
    expect(state()).toEqual(before);
  });

  test("a key that stands in a file is neither shown nor saved", async () => {
    const { root, mira, read, history } = await site();
    await history();
    const briefing = read("HARNESS.md");
    const keyed = briefing.replace("providers:\n", "providers:\n  openai: { key: sk-written-here }\n");
    expect(keyed).not.toBe(briefing);
    expect((await mira("POST", "/edits", change(keyed, briefing, "HARNESS.md"))).json.error).toContain(
      "There is a key in HARNESS.md",
    );
    write(root, { "HARNESS.md": keyed });
    const [{ version }] = await history();
    expect((await mira("GET", `/versions/${version}`)).json.diff).toContain("+  openai: { key: redacted }");
    write(root, { "HARNESS.md": keyed.replace("providers:", "unknown: 1\nproviders:") });
    for (const { status, text } of [
      await mira("GET", "/files/HARNESS.md"),
      await mira("POST", "/edits/check", change("x", "y", "HARNESS.md")),
    ])
      expect([status, text.includes("sk-written")]).toEqual([400, false]);
  });

  test("an invited person signs in with their role until they are revoked, and nobody revokes themselves", async () => {
    const { url, as, mira } = await site();
    const { token, link } = (await mira("POST", "/tokens", { name: " Ines ", role: "run" })).json;
    expect([link, (await as(token)("GET", "/me")).json]).toEqual([
      `${url}/#token=${token}`,
      { name: "Ines", role: "run" },
    ]);
    expect((await mira("POST", "/tokens", { name: "Ines", role: "edit" })).status).toBe(400);
    expect((await mira("GET", "/tokens")).text).not.toContain(token);
    expect((await mira("POST", "/tokens/revoke", { name: "Mira" })).status).toBe(400);
    await mira("POST", "/tokens/revoke", { name: "Ines" });
    expect((await as(token)("GET", "/me")).status).toBe(401);
  });
});
