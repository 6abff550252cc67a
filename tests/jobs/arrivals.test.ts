import { readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { makePdf } from "../support/documents.ts";
import { folder, write } from "../support/folder.ts";
import { front, mocked, open, RESUME, RUBRIC, scorecard } from "../support/harness.ts";
import { eml, mbox, zip } from "../support/messages.ts";

const job = (forEach, text = "Read it.") => ({ "jobs/read.md": front(`for-each: "${forEach}"`, text) });
const keysOf = ({ items }) => items.map(({ key }) => key);
const ok = () => "Read.";

test("a letter and a resume in one message are one item, whose templates see its headers", async () => {
  const message = await eml({
    attachments: [
      { filename: "cv.pdf", content: await makePdf("Ada Okafor", RESUME.replace("Ada Okafor\n", "")) },
    ],
  });
  const text =
    "From {{ item.mail.name }} at {{ item.mail.from }}, with {{ item.documents | map: 'name' | join: ' and ' }}.";
  const files = {
    "jobs/screen.md": front("for-each: inbox/*\nrubric: context/r.md", text),
    "context/r.md": RUBRIC,
  };
  const { harness, requests } = await mocked({ ...files, "inbox/ada.eml": message }, () => ({
    json: scorecard(),
  }));
  const { items } = await harness.run();
  expect(items).toMatchObject([{ key: "inbox/ada.eml", status: "done", degraded: false }]);
  expect(items[0].output.scores.ownership.quotes).toMatchObject([{ file: "cv.pdf", page: 2 }]);
  expect(requests[0].text).toContain("From Adaé Okafor at ada@example.com, with ada.eml and cv.pdf.");
  expect(requests[0].text).toMatch(
    /your team\.\n=== cv\.pdf ===\n\[page 1\]\nAda Okafor\n\[page 2\]\nClosed/,
  );
});

test("a folder is one item, and is new again when a file is added or changed, but not when one is renamed", async () => {
  const files = {
    "in/ada/cv.txt": "Ada's resume.",
    "in/ada/more/letter.txt": "Ada's letter.",
    "in/bo/cv.txt": "Bo's resume.",
  };
  const { harness, root, requests } = await mocked(
    { ...job("in/*/"), ...files, "in/ada/.DS_Store": "x" },
    ok,
  );
  expect(keysOf(await harness.run())).toEqual(["in/ada", "in/bo"]);
  expect(requests[0].text).toContain(
    "=== cv.txt ===\nAda's resume.\n=== more/letter.txt ===\nAda's letter.\n</item>",
  );
  renameSync(join(root, "in/ada/cv.txt"), join(root, "in/ada/resume.txt"));
  expect(keysOf(await harness.run())).toEqual([]);
  write(root, { "in/bo/letter.txt": "Bo's letter." });
  expect(keysOf(await harness.run())).toEqual(["in/bo"]);
});

test("a zip of several folders is blocked, and the globs in its message split it or keep it whole", async () => {
  const exported = zip({
    "May/ada/cv.txt": "Ada's resume.",
    "May/ada/letter.txt": "Ada's letter.",
    "May/bo/cv.txt": "Bo's resume.",
  });
  const { harness, root, requests } = await mocked({ ...job("in/*"), "in/Export (1).ZIP": exported }, ok);
  const [{ status, error }] = (await harness.run()).items;
  expect([status, requests.length]).toEqual(["blocked", 0]);
  const [each, whole] = [...error.matchAll(/"for-each: (.+?)"/g)].map(([, glob]) => glob);
  write(root, job(each));
  expect(keysOf(await harness.run())).toEqual(["in/Export (1).ZIP/May/ada", "in/Export (1).ZIP/May/bo"]);
  write(root, job(whole));
  expect((await harness.run()).items).toMatchObject([{ key: "in/Export (1).ZIP", status: "done" }]);
  write(root, job("in/*.zip/**/CV.*"));
  expect(keysOf(await harness.run())).toEqual([
    "in/Export (1).ZIP/May/ada/cv.txt",
    "in/Export (1).ZIP/May/bo/cv.txt",
  ]);
});

test("unzipping by hand makes nothing new, and a damaged zip is listed with its cause", async () => {
  const files = { "in/a.zip": zip({ "ada/cv.txt": "Ada's resume." }), "in/b.zip": "PK, and no more" };
  const { harness, root } = await mocked({ ...job("in/*.zip/*/"), ...files }, ok);
  expect((await harness.run()).items).toMatchObject([
    { key: "in/a.zip/ada", status: "done" },
    { key: "in/b.zip", status: "blocked", error: expect.stringContaining("damaged") },
  ]);
  write(root, { ...job("out/*/"), "out/ada/cv.txt": "Ada's resume." });
  expect(keysOf(await harness.run())).toEqual([]);
});

test("each message of an mbox is an item, and is not new when a mail program marks it or more arrive", async () => {
  const [ada, bo] = [await eml(), await eml({ from: "bo@example.com", messageId: "<two@example.com>" })];
  const { harness, root } = await mocked({ ...job("in/*"), "in/all.mbox": mbox(ada) }, ok);
  expect(keysOf(await harness.run())).toEqual([
    expect.stringMatching(/^in\/all\.mbox\/ada@example\.com \w{8}$/),
  ]);
  write(root, { "in/all.mbox": mbox(bo, `Status: RO\r\nX-Mozilla-Status: 0001\r\n${ada}`) });
  expect(keysOf(await harness.run())).toEqual([expect.stringContaining("bo@example.com")]);
  write(root, { "in/Inbox": mbox(ada, bo) });
  expect((await harness.run()).items[0].error).toContain("an mbox of 2 messages");
});

test("a run that is given its items takes only those, and gives back one that it has done before", async () => {
  const elsewhere = folder({ "cy/cv.txt": "Cy's resume.", "cy/letter.txt": "Cy's letter." });
  const { harness, requests } = await mocked({ ...job("in/*"), "in/ada.txt": "Ada's resume." }, ok);
  const items = [
    { name: "bo.pdf", text: "Bo's resume." },
    { path: join(elsewhere, "cy") },
    { name: "di.pdf", bytes: await makePdf("Di's resume.") },
  ];
  const done = ["bo.pdf", "cy", "di.pdf"].map((key) => ({ key, status: "done", output: "Read." }));
  expect((await harness.run("read", { items })).items).toMatchObject(done);
  expect((await harness.run("read", { items })).items).toMatchObject(done);
  expect(requests).toHaveLength(3);
  expect(keysOf(await harness.run())).toEqual(["in/ada.txt"]);
  await expect(harness.run("read", { items: [{ path: "nowhere.txt" }] })).rejects.toThrow(
    "no file or folder nowhere.txt",
  );
  await expect(harness.run("read", { items: [{ name: "a" }] })).rejects.toThrow("{ name, text }");
});

test.skipIf(inject("postgres"))(
  "forget leaves no byte of a message, and spares an item that shares one attachment",
  async () => {
    const form = { filename: "form.txt", content: "I agree that my data is stored for six months." };
    const secret = "Zebulon Quartermaine-Okafor sold routing software";
    const cv = await makePdf(secret);
    const photo = Buffer.from("\x89PNG portrait-of-zebulon", "latin1");
    const ada = await eml({
      attachments: [form, { filename: "cv.pdf", content: cv }, { filename: "me.png", content: photo }],
    });
    const bo = await eml({
      from: "bo@example.com",
      subject: "Hello",
      text: "Bo here, with a different story.",
      attachments: [form],
    });
    const { harness, root } = await mocked({ ...job("in/*"), "in/ada.eml": ada, "in/bo.eml": bo }, ok);
    await harness.run();
    const traces = [
      secret,
      "ada@example.com",
      photo,
      cv.subarray(300, 400),
      cv.toString("base64").slice(0, 60),
    ];
    const held = () => {
      const stored = readdirSync(join(root, ".pitwall"), { withFileTypes: true }).filter((entry) =>
        entry.isFile(),
      );
      const bytes = Buffer.concat(stored.map(({ name }) => readFileSync(join(root, ".pitwall", name))));
      return traces.map((trace) => bytes.includes(trace));
    };
    expect(held()).not.toContain(false);
    const { erased, unreached } = await harness.forget("read", "in/ada.eml");
    expect(held()).not.toContain(true);
    expect([erased.length, unreached.find((line) => line.includes("one of its files"))]).toEqual([
      1,
      expect.stringContaining("in/bo.eml"),
    ]);
  },
);

test.each(["together", "each"])(
  "with `sees: pages` and scoring %s, the model gets each page as a picture, in a rehearsal too",
  async (scoring) => {
    const files = {
      "jobs/screen.md": front(`for-each: in/*\nrubric: context/r.md\nsees: pages\nscoring: ${scoring}`),
      "context/r.md": RUBRIC,
      "in/ada.eml": await eml({
        attachments: [{ filename: "cv.pdf", content: await makePdf("Ada Okafor", RESUME) }],
      }),
      "evals/screen/ada.md": front("item: in/ada.eml\nexpect: { screen.total: 10 }"),
    };
    const card = scorecard();
    const { harness, requests } = await mocked(files, ({ text }) => ({
      json:
        card.scores[/<criterion name="(.+?)"/.exec(text)?.[1]] ??
        (text.includes("Write these notes") ? card.notes : card),
    }));
    expect((await harness.run()).items).toMatchObject([{ status: "done", degraded: false }]);
    const real = requests.length;
    await harness.eval("screen", { repeats: 1 });
    expect(requests).toHaveLength(real * 2);
    for (const { body, text } of requests) {
      expect(JSON.stringify(body).match(/data:image\/jpeg;base64/g)).toHaveLength(2);
      expect(text).toContain("- cv.pdf, page 1\n- cv.pdf, page 2");
    }
  },
);

test("a scan is recognised once, whichever item brings it, and its quotes say that they were recognised", async () => {
  const scan = readFileSync(
    join(import.meta.dirname, "../../examples/resume-screener/inbox/greg-halloran.pdf"),
  );
  const fact = "Own the complete sales process for business phone systems, from prospecting to close.";
  const files = {
    "jobs/screen.md": front("for-each: in/*\nrubric: context/r.md"),
    "context/r.md": "## Selling\n- 0: no\n- 1: yes\n",
  };
  const { root } = await mocked({ ...files, "in/greg.pdf": scan }, () => ({
    json: { scores: { selling: { quotes: [fact], reason: "Sold.", score: 1 } } },
  }));
  const events = [];
  const harness = await open(root, {
    onEvent: (event) => event.type === "recognition" && events.push(event),
  });
  expect((await harness.run()).items).toMatchObject([{ status: "done", degraded: false }]);
  write(root, { "in/greg.eml": await eml({ attachments: [{ filename: "scan.pdf", content: scan }] }) });
  const { items } = await harness.run();
  expect(items[0].output.scores.selling.quotes).toMatchObject([
    { file: "scan.pdf", page: 1, recognised: true },
  ]);
  expect(events.map(({ file, done, total }) => [file, done, total])).toEqual([
    ["greg.pdf", 0, 1],
    ["greg.pdf", 1, 1],
  ]);
});

test.each([
  ["in/*", { "Ann.zip": zip({ "cv.txt": "Ann's resume." }), "Bob.zip": zip({ "cv.txt": "Bob's resume." }) }],
  [
    "in/*",
    {
      "Takeout/All.mbox": mbox(
        "From: ann@example.com\n\nAnn here.\n",
        "From: bob@example.com\n\nBob here.\n",
      ),
    },
  ],
  ["in/*.zip/*/", { "export/Ann/cv.txt": "Ann's resume.", "export/Bob/cv.txt": "Bob's resume." }],
])("under %s, two people in one zip are not taken as one (%#)", async (pattern, files) => {
  const { harness, root, requests } = await mocked({ ...job(pattern), "in/all.zip": zip(files) }, ok);
  const [{ error }] = (await harness.run()).items;
  write(root, job(/"for-each: (.+?)"/.exec(error)[1]));
  await harness.run();
  expect(requests.map(({ text }) => ["Ann", "Bob"].filter((name) => text.includes(name))).sort()).toEqual([
    ["Ann"],
    ["Bob"],
  ]);
});

test("forget finds a message by its sender, and spares an item that is one of its attachments", async () => {
  const attachments = ["Ann", "Bob"].map((name) => ({
    filename: `${name}.txt`,
    content: `${name}'s resume.`,
  }));
  const files = { "in/all.mbox": mbox(await eml({ attachments })), "in/bob.txt": "Bob's resume." };
  const { harness } = await mocked({ ...job("in/*"), ...files }, ok);
  await harness.run();
  await harness.forget("read", "ada@example.com");
  expect((await harness.results("read")).results).toMatchObject([{ key: "in/bob.txt", status: "done" }]);
});
