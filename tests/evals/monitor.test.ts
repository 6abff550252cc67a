import { expect, test } from "vitest";
import { pitwall } from "../support/cli.ts";
import { folder, write } from "../support/folder.ts";
import { front, inbox, mocked, numberOf, open } from "../support/harness.ts";

const QUALITY = "## Polite\n- 1: rude\n- 5: polite\n";
const files = {
  "jobs/reply.md": front(
    "for-each: inbox/*\nmonitor: { sample: 6, rubric: context/quality.md }",
    "Reply to it.",
  ),
  "context/quality.md": QUALITY,
};
const isJudge = ({ system }) => system.includes("You judge one result");
const verdict = (score, quotes) => ({ json: { scores: { polite: { quotes, reason: "Its tone.", score } } } });

test("it judges a sample of the runs since its last look, and tells a drop in the trend", async () => {
  const { root, harness, requests } = await mocked({ ...files, ...inbox(8) }, (request) => {
    if (!isJudge(request)) return numberOf(request) < 8 ? "Thank you kindly for writing." : "Go away.";
    return request.text.includes("Go away") ? verdict(1, []) : verdict(5, ["Thank you kindly for writing"]);
  });
  await harness.run();
  const first = (await harness.monitor()).output;
  expect(first).toMatchObject({ ended: 8, change: "none", quality: { value: 1 }, models: ["lab/m"] });
  expect(requests.filter(isJudge)).toHaveLength(6);
  expect((await pitwall(root, "monitor")).stdout).toMatch(/^No run has ended since.*100% \(61% to 100%\)/s);

  write(root, inbox(14));
  await harness.run();
  const second = (await harness.monitor()).output;
  expect(second.trend.map(({ ended, quality }) => [ended, quality.value])).toEqual([
    [8, 1],
    [6, 0],
  ]);
  expect([second.change, second.judged[0].remarks]).toEqual(["down", ["Polite, 1: Its tone."]]);

  // By another rubric, the same drop is no finding.
  write(root, { ...inbox(20), "context/quality.md": `Be strict.\n${QUALITY}` });
  await harness.run();
  expect((await harness.monitor()).output.change).toBe("none");
});

test("a judge that invents its quotes gives no score, and the runs are left for the next look", async () => {
  let quote = "Words that are nowhere";
  const { harness } = await mocked({ ...files, ...inbox(1), "inbox/bad.pdf": "No PDF." }, (request) =>
    isJudge(request) ? verdict(5, [quote]) : "Thank you kindly for writing.",
  );
  await harness.run();
  expect(await harness.monitor()).toMatchObject({ status: "blocked", output: null });
  quote = "Thank you kindly for writing";
  expect((await harness.monitor()).output).toMatchObject({
    ended: 2,
    unfinished: 1,
    judged: [{ quality: 1 }],
  });
});

test("without a rubric it judges by a general one, and a rubric that is missing is an error", async () => {
  const { root, harness, requests } = await mocked({ "jobs/reply.md": "Say hello." }, ({ schema }) => {
    const low = { quotes: [], reason: "No.", score: 1 };
    return schema
      ? { json: { scores: Object.fromEntries(schema.properties.scores.required.map((id) => [id, low])) } }
      : "Hello.";
  });
  await harness.run();
  expect((await harness.monitor()).output.quality.value).toBe(0);
  expect(requests.at(-1).text).toMatch(/Say hello.*Rests on its input.*RESULT\nHello/s);
  write(root, { "jobs/reply.md": front("monitor: { rubric: context/gone.md }", "Say hello.") });
  expect((await harness.check()).problems).toMatchObject([
    { line: 2, message: expect.stringContaining("no file context/gone.md") },
  ]);
});

test("a rubric and a model have the standard that release 0.1.0 gave them, so its trend goes on", async () => {
  const root = folder({
    "HARNESS.md": front("model: script/r.yaml"),
    "jobs/reply.md": front("monitor: { rubric: context/quality.md }", "Reply."),
    "context/quality.md":
      "---\nverdicts: { shortlist: 5, pass: 0 }\n---\n## Results\n- 1: none\n- 5: figures\n",
    "r.yaml": "- replies: [{ text: Fine. }]",
  });
  expect((await (await open(root)).monitor()).output.standard).toBe("a0034420");
});
