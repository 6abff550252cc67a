import { readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import { unzipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { DOCUMENTS } from "../../src/server/routes/documents.ts";
import { hashOf } from "../../src/store/ids.ts";
import { makePdf } from "../support/documents.ts";
import { folder, write } from "../support/folder.ts";
import { front, mocked, open, RESUME, scorecard, stage } from "../support/harness.ts";
import { eml, zip } from "../support/messages.ts";
import { screening, served } from "./support.ts";

const PDF = await makePdf("A cover.", RESUME);
const QUOTE = "Closed 120% of quota in 2025";

async function reader(root) {
  const server = await served(root);
  const api = server.as(await server.tokenFor("Reader", "read"));
  return (path) => api("GET", path);
}

async function screened(files, reason = undefined) {
  const { "inbox/ada.txt": _, ...job } = screening();
  const { root, harness } = await mocked({ ...job, ...files }, () => ({
    json: scorecard(undefined, 5, reason),
  }));
  const [{ run }] = (await harness.run("screen")).items;
  return { root, harness, base: `/results/${run}/documents`, get: await reader(root) };
}

async function researched(
  files,
  answer,
  keys = "checks:\n  - quotes: studies",
  jobKeys = "description: Ask.",
) {
  const job = front(jobKeys, stage("answer", keys, "Answer."));
  const { root, harness } = await mocked({ "jobs/ask.md": job, ...files }, () => answer);
  const result = await harness.run("ask");
  const get = await reader(root);
  const cite = (target, quote = QUOTE) =>
    get(`/runs/${result.run}/citation?${new URLSearchParams({ quote, target })}`);
  return { root, ...result, get, cite, sourceOf: (hash) => `/runs/${result.run}/sources/${hash}/documents` };
}

describe("an item's documents", () => {
  test("are listed with nothing that the model said, come only as bytes to save, and go with forget", async () => {
    const attachments = Object.entries({
      "cv.pdf": PDF,
      "page.html": "<p>My own page about sales.</p><script>alert(1)</script>",
      "logo-free.svg": '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"><text>Sales</text></svg>',
      "drawing.png": '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
    }).map(([filename, content]) => ({ filename, content, contentType: "application/octet-stream" }));
    const { root, harness, base, get } = await screened(
      { "inbox/ada.eml": await eml({ attachments }) },
      "A quokka.",
    );
    const listed = await get(base);
    expect(listed.text).not.toMatch(/quokka|shortlist|"score/);
    expect(listed.json.documents.map(({ name }) => name)).toEqual([
      "ada.eml",
      ...attachments.map((each) => each.filename),
    ]);
    const { text, line } = listed.json.documents[1];
    const { source } = (await get(base.replace("/documents", ""))).json;
    expect(
      source.text
        .split("\n")
        .slice(line - 1)
        .join("\n")
        .startsWith(text),
    ).toBe(true);

    for (const [index, { content }] of attachments.entries()) {
      const { headers, text } = await get(`${base}/${index + 2}/original`);
      expect(text).toBe(content.toString());
      expect(
        ["content-type", "content-disposition", "x-content-type-options", "cache-control"].map((name) =>
          headers.get(name),
        ),
      ).toEqual(["application/octet-stream", "attachment", "nosniff", "no-store"]);
      expect((await get(`${base}/${index + 2}/pages`)).json.heights).toHaveLength(index === 0 ? 2 : 0);
    }
    for (const wrong of [
      "0/pages",
      "9/original",
      "x/pages",
      "2/pages/3",
      "2/pages/0",
      "2/pages/1.5/words",
      "5/pages/1",
    ])
      expect((await get(`${base}/${wrong}`)).status, wrong).toBe(404);

    await harness.forget("screen", "inbox/ada.eml");
    for (const path of ["", "/2/original", "/2/pages/2", "/2/pages/2/words"])
      expect((await get(base + path)).status, path).toBe(404);
    expect(readdirSync(join(root, ".pitwall")).filter((name) => /\.(jpe?g|pdf)$/.test(name))).toEqual([]);
  });

  test("in a store of format 1 have their text, and no original", async () => {
    const root = folder(unzipSync(readFileSync(new URL("../release/format-1.zip", import.meta.url))));
    const harness = await open(root);
    const { items } = await harness.show((await harness.runs())[1].run);
    const [get, base] = [await reader(root), `/results/${items[1].run}/documents`];
    expect((await get(base)).json.documents).toMatchObject([
      { name: "done.txt", line: 1, hasOriginal: false, text: expect.stringContaining("Closed 120%") },
    ]);
    expect((await get(`${base}/1/original`)).json.error).toBe(
      "Only the text of done.txt is kept, and not its file.",
    );
  });
});

describe("a citation", () => {
  test("reaches only a file that the check passed, and only while the file is as it was", async () => {
    const files = {
      "studies/a b.pdf": PDF,
      "studies/other.txt": `${RESUME}Private.`,
      "payroll.txt": "Private.",
    };
    const { root, get, cite, sourceOf } = await researched(files, `Yes. ["${QUOTE}"](a b.pdf)`);
    const { source, passage } = (await cite("a%20b.pdf#page=2")).json;
    expect(passage).toEqual({ text: QUOTE, page: 2, line: 3 });
    expect((await get(`${sourceOf(source)}/1/original`)).text).toBe(PDF.toString());

    for (const target of ["other.txt", "../payroll.txt"]) expect((await cite(target)).status).toBe(404);
    expect((await cite("a b.pdf", "Started a referral program")).status).toBe(404);
    for (const id of [hashOf(files["studies/other.txt"]), "other.txt", "..%2Fpayroll.txt"])
      expect((await get(sourceOf(id))).status).toBe(404);

    const changes = [
      async () => write(root, { "studies/a b.pdf": await makePdf("Private.", RESUME) }),
      () => rmSync(join(root, "studies/a b.pdf")),
      () => symlinkSync("../payroll.txt", join(root, "studies/a b.pdf")),
    ];
    for (const change of changes) {
      await change();
      for (const path of ["", "/1/original", "/1/pages/1"])
        expect((await get(sourceOf(source) + path)).json.error).toMatch(
          /^a b.pdf has been changed, moved or deleted/,
        );
    }
    expect((await cite("a b.pdf")).json.passage).toEqual(passage);
  });

  test("that no check has seen leads nowhere, even if the model's answer looks like a check's record", async () => {
    const passages = [{ quote: QUOTE, passage: { text: QUOTE, page: 1, line: 1 } }];
    const json = { cited: [{ name: "a.txt", path: "a.txt", hash: hashOf(RESUME), passages }] };
    const { status, get, cite, sourceOf } = await researched(
      { "a.txt": RESUME },
      { json },
      "schema: { type: object }",
    );
    expect(status).toBe("done");
    expect((await cite("a.txt")).json.error).toContain('Only a citation that has passed a "quotes" check');
    expect((await get(sourceOf(hashOf(RESUME)))).status).toBe(404);
  });

  test("does not open a file that holds a secret", async () => {
    const files = {
      ".env": "CRM_TOKEN=tok-0123456789abcdef",
      "studies/a.txt": `${RESUME}Use tok-0123456789abcdef.`,
    };
    const { get, cite, sourceOf } = await researched(files, `Yes. ["${QUOTE}"](a.txt)`);
    expect((await get(sourceOf((await cite("a.txt")).json.source))).json.error).toBe(
      "a.txt holds a key or a password, so it is not shown here.",
    );
  });

  test("in a job's report leads to its item's run and into a zip, and each route answers as the OpenAPI document says", async () => {
    const files = { "inbox/q.pdf": PDF, "studies/all.zip": zip({ "a.txt": "Another study.", "b.pdf": PDF }) };
    const { items, get, cite } = await researched(
      files,
      `Yes. ["${QUOTE}"](all.zip)`,
      undefined,
      "for-each: inbox/*",
    );
    const { run, source, passage } = (await cite("all.zip")).json;
    expect([run, passage.file, passage.page]).toEqual([items[0].run, "b.pdf", 2]);

    const document = (await get("/openapi.json")).json;
    const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(document, "api");
    for (const { path, gives, query } of DOCUMENTS) {
      const parts = { run, source, document: path.includes("{source}") ? 2 : 1, page: 2 };
      const asked = path.replace(/\{(\w+)\}/g, (_, name) => parts[name]);
      const { status, headers, json } = await (query ? cite("all.zip") : get(asked));
      const isRight = json
        ? ajv.validate(`api#/components/schemas/${gives}`, json)
        : headers.get("content-type") === gives;
      expect([status, isRight || ajv.errorsText()], path).toEqual([200, true]);
    }
  });
});
