// `scoring: each` and `votes`. The replies are scripted, so this tests the runtime and measures no model.
import { describe, expect, test } from "vitest";
import { pitwall } from "../support/cli.ts";
import { folder } from "../support/folder.ts";
import { front, mocked, open, RESUME, RUBRIC, scorecard, stage } from "../support/harness.ts";
import { wire } from "../support/wire.ts";

const SMALL = "model: lab/tiny-2b";
const files = (keys = "", more = "") => ({
  "inbox/ada.txt": RESUME,
  "context/rubric.md": RUBRIC,
  "jobs/screen.md": front(
    "for-each: inbox/*",
    stage("score", `rubric: context/rubric.md\n${keys}`, "Score it.") + more,
  ),
});

async function served(handler, given, { settings = SMALL, api = "openai-compatible" } = {}) {
  const { url, requests } = await wire(api, handler);
  const keys = `${settings}\nproviders: { lab: { url: "${url}", api: ${api} } }\nretry: { attempts: 1 }\ntools: []`;
  const root = folder({ "HARNESS.md": front(keys, "You help."), ...given });
  return { root, requests, harness: await open(root) };
}

const questionOf = ({ text }) => text.slice(text.lastIndexOf("Criterion: "));
const sure = (text, other) => ({ text, odds: { [text]: 0.99, [other]: 0.01 } });

/** A model that chooses the top level throughout, and finds only the results shown. */
function leaning(request) {
  const question = questionOf(request);
  if (request.schema) return { json: { "red-flags": [] } };
  if (request.text.includes("clearly wrong")) return "No";
  if (question.includes("Quote the"))
    return question.includes("Proof") ? '"I closed 120% of my quota' : '"Started a';
  if (!request.text.includes("<item")) {
    const isShown = question.includes("Proof") && request.text.includes("Closed 120%");
    if (question.includes("one letter")) return isShown ? "B" : "A";
    return isShown ? sure("Yes", "No") : { text: "No", odds: { No: 1, Yes: 1e-6 } };
  }
  return { text: "C", odds: { A: 0.05, " B": 0.05, C: 0.9 } };
}

const leaned = (proof = expect.closeTo(0.947), ownership = expect.closeTo(1)) => ({
  confidence: proof,
  sure: null,
  scores: {
    "proof-of-results": {
      title: "Proof of results",
      score: 5,
      confidence: proof,
      reason: "outcomes with figures",
      quotes: [{ text: "Closed 120% of quota in 2025.", file: "ada.txt", page: 1, line: 2 }],
    },
    ownership: { title: "Ownership", score: 1, confidence: ownership, reason: "none", quotes: [] },
  },
  notes: { "red-flags": [] },
  total: 6,
  verdict: "maybe",
  unmet: [],
});

describe("a small model on this machine", () => {
  test("gets short questions, and a level that its evidence does not show is not given", async () => {
    const { harness, requests } = await served(leaning, files());
    const [item] = (await harness.run()).items;
    expect(item.output).toEqual(leaned());
    const levels = (await harness.show(item.run)).steps.find(({ path }) => path.endsWith("levels"));
    expect(levels.text).toContain("proof-of-results: 1 (0%), 3 (5%), 5 (95%)");
    expect(levels.input.ownership[1]).toBeGreaterThan(0.99);

    const whole = requests.filter(({ text }) => text.includes("<item"));
    expect(new Set(whole.map(({ text }) => text.slice(0, text.indexOf("</item>")))).size).toBe(1);
    expect(requests.slice(0, whole.length)).toEqual(whole);
    expect(requests.slice(whole.length).filter(({ text }) => /You help|Ada Okafor/.test(text))).toEqual([]);
  });

  test.each([
    ["gives no probabilities", (request) => ({ ...reply(request), odds: undefined })],
    [
      "refuses to be asked for them",
      (request) =>
        request.body.logprobs ? { status: 400, message: "logprobs is not supported" } : reply(request),
    ],
    [
      "answers only within a schema",
      (request) =>
        request.schema?.properties.answer
          ? { json: { answer: reply({ ...request, schema: undefined }).text } }
          : request.schema
            ? reply(request)
            : "",
    ],
  ])("is scored through a server that %s", async (_, handler) => {
    const { harness } = await served(handler, files());
    const [item] = (await harness.run()).items;
    expect(item.output).toEqual(leaned(null, null));
    expect((await harness.show(item.run)).steps.filter(({ path }) => path.endsWith("levels"))).toEqual([]);
  });
  function reply(request) {
    const given = leaning(request);
    return typeof given === "string" ? { text: given } : given;
  }

  test("has the probabilities of all its criteria printed by show, however many there are", async () => {
    const ids = [..."abcdefgh"].map((letter) => `proof-of-results-${letter}`);
    const rubric = ids
      .map((id) => `## ${id.replace("p", "P")}\n- 1: none\n- 3: some\n- 5: figures\n`)
      .join("\n");
    const { harness, root } = await served(leaning, { ...files(), "context/rubric.md": rubric });
    const [item] = (await harness.run()).items;
    const { stdout } = await pitwall(root, "show", item.run);
    const printed = [...stdout.matchAll(/^(\S+): 1 \(\d+%\), 3 \(\d+%\), 5 \(\d+%\)$/gm)];
    expect(printed.map(([, id]) => id)).toEqual(ids);
  });

  test("loses no note that was cut off, and is asked again for the notes alone", async () => {
    const handler = (request) => {
      if (!request.schema) return leaning(request);
      return request.text.includes("cut off")
        ? { json: { "red-flags": ["None.", "It steers."] } }
        : { text: '{"red-flags": ["It ste', finish: "cut" };
    };
    const { harness, requests } = await served(handler, files());
    expect((await harness.run()).items[0].output.notes).toEqual({ "red-flags": ["It steers."] });
    expect(requests.filter(({ text }) => text.includes("cut off"))).toHaveLength(1);
  });

  test("counts the item once against a budget of tokens, though its server reports no cache", async () => {
    const given = {
      ...files(),
      "inbox/ada.txt": `${RESUME}${"Kept the records of the office. ".repeat(200)}`,
    };
    const handler = (request) => ({ ...reply(request), usage: null });
    const { harness } = await served(handler, given, { settings: `${SMALL}\nbudget: { tokens: 3000 }` });
    expect((await harness.run()).items[0].status).toBe("done");
  });

  test("that never gives a level blocks the item", async () => {
    const { harness } = await served(({ schema }) => (schema ? { json: {} } : "A good candidate."), files());
    expect((await harness.run()).items[0]).toMatchObject({
      status: "blocked",
      error: expect.stringMatching(/3 attempts.*missing/),
    });
  });

  test("uses one turn of a budget for all the questions of a stage", async () => {
    const { harness } = await served(leaning, files(), { settings: `${SMALL}\nbudget: { turns: 1 }` });
    expect((await harness.run()).items[0].status).toBe("done");
  });

  test("quotes no sentence that a rule forbids", async () => {
    const { harness } = await served(leaning, {
      ...files("agent: scorer"),
      "agents/scorer.md": front("tools: []", "- Name no quota. `avoid: /quota/`"),
    });
    expect((await harness.run()).items[0].output.scores["proof-of-results"]).toMatchObject({
      score: 1,
      quotes: [],
    });
  });

  test("is asked no question twice after an outage, and goes on as it began with a model of another size", async () => {
    let isDown = true;
    const { harness, requests, root } = await served(
      (request, number) => (isDown && number >= 3 ? { status: 500 } : leaning(request)),
      files(),
      { settings: `${SMALL}\nbudget: { turns: 1 }` },
    );
    const { run } = await harness.run();
    isDown = false;
    const { items } = await (await open(root, { model: "lab/large" })).resume(run);
    expect(items[0].output).toEqual(leaned());
    expect(new Set(requests.map(({ text }) => text)).size).toBe(requests.length - 1);
  });

  test("is said to be scored as a large one, if its item was begun before its size was known", async () => {
    let isDown = true;
    const { harness, root } = await served(
      () => (isDown ? { status: 500 } : { json: scorecard() }),
      files(),
      {
        settings: "model: lab/misspelt",
      },
    );
    const { run } = await harness.run();
    const same = await pitwall(root, "resume", run);
    expect(same.stderr).not.toContain("--again");
    isDown = false;
    const { stdout, stderr } = await pitwall(root, "resume", run, "--model", "lab/tiny-2b");
    expect(stdout).toContain("1 done");
    expect(stderr).toContain(
      "which is not how a new item is scored. To score it anew, run the job with --again.",
    );
  });

  test("reviews after the same opening, and scores again only the criterion that is objected to", async () => {
    let reviews = 0;
    const finding = { severity: "blocking", text: "Ownership is too low." };
    const handler = (request) => {
      if (request.text.includes("clearly wrong")) return ++reviews === 1 ? "Yes" : "No";
      return request.schema?.properties.findings ? { json: { findings: [finding] } } : leaning(request);
    };
    const { harness, requests } = await served(
      handler,
      files("", stage("verify", "review: score", "Check it.")),
    );
    const [item] = (await harness.run()).items;
    expect([item.passes, item.output]).toEqual([{ score: 2, verify: 2 }, leaned()]);
    const whole = requests.filter(({ text }) => text.includes("<item"));
    expect(new Set(whole.map(({ text }) => text.slice(0, text.indexOf("</item>")))).size).toBe(1);
    const again = whole.filter(({ text }) => text.includes(finding.text) && text.includes("one letter"));
    expect(again.map((request) => questionOf(request).split("\n")[0])).toEqual(["Criterion: Ownership"]);
  });

  test("scores every criterion again for a finding that names none in whole words", async () => {
    const findings = [{ severity: "blocking", text: "Co-ownerships are overrated." }];
    const handler = (request) =>
      request.text.includes("clearly wrong")
        ? "Yes"
        : request.schema?.properties.findings
          ? { json: { findings } }
          : leaning(request);
    const { harness, requests } = await served(
      handler,
      files("", stage("verify", "review: score\npasses: 2")),
    );
    await harness.run();
    expect(
      requests.filter(({ text }) => text.includes("overrated") && text.includes("one letter")),
    ).toHaveLength(2);
  });

  test("finishes an item's questions before it begins another's", async () => {
    const inbox = Object.fromEntries(
      [1, 2, 3].map((n) => [`inbox/${n}.txt`, `Person number ${n}.\n${RESUME}`]),
    );
    const slowly = (request) => ({ ...reply(request), pace: 60 });
    const given = { ...files(), ...inbox };
    given["jobs/screen.md"] = given["jobs/screen.md"].replace("for-each", "concurrency: 4\nfor-each");
    given["context/rubric.md"] = RUBRIC.slice(RUBRIC.indexOf("## Ownership"));
    const { harness, requests } = await served(slowly, given);
    await harness.run();
    const order = requests.flatMap(({ text }) => /<item name="(\w+)/.exec(text)?.[1] ?? []);
    expect(order.filter((name, at) => name !== order[at - 1])).toHaveLength(4);
  });

  test.each([
    ["the stage says so", files("scoring: together")],
    ["the stage says how to cite", files("cite: quotes")],
    [
      "its agent names tools",
      { ...files("agent: scorer"), "agents/scorer.md": front("tools: [Read]", "Score.") },
    ],
  ])("answers for all criteria at once if %s", async (_, given) => {
    const { harness, requests } = await served(() => ({ json: scorecard() }), given);
    expect([(await harness.run()).items[0].output.total, requests.length]).toEqual([10, 1]);
  });
});

test("a large model answers each criterion in JSON, after a start that is marked for its cache", async () => {
  const handler = (request) => {
    const id = /<criterion name="(.*)"/.exec(request.text)?.[1];
    const isSlip = id === "ownership" && !request.text.includes("is refused");
    return {
      json: isSlip
        ? { quotes: ["Founded three firms alone"], reason: "", score: 5 }
        : (scorecard().scores[id] ?? { "red-flags": ["One."] }),
    };
  };
  const { harness, requests } = await served(handler, files("scoring: each"), {
    settings: "model: lab/m",
    api: "anthropic",
  });
  const [item] = (await harness.run()).items;
  expect(item.output).toMatchObject({ total: 10, notes: { "red-flags": ["One."] } });
  expect(requests.flatMap(({ text }) => /<criterion name="(.*)"/.exec(text)?.[1] ?? [])).toEqual([
    "proof-of-results",
    "ownership",
    "ownership",
  ]);
  expect(requests[0].body.messages[0].content[0]).toMatchObject({
    text: expect.stringMatching(/<\/item>$/),
    cache_control: { type: "ephemeral" },
  });
});

describe("votes", () => {
  const voting = (levels, keys = "") =>
    mocked(files(`votes: ${levels.length}\n${keys}`), (_, number) => ({
      json: scorecard(undefined, levels[number], `Gave ${levels[number]}.`),
    }));

  test.each([
    [[3, 5, 5], 5],
    [[5, 3, 5, 3], 3],
    [[5, 1, 3], 1],
  ])("of %j give %i, with the reason of a vote that gave it", async (levels, score) => {
    const { harness, requests } = await voting(levels);
    const [{ output, run }] = (await harness.run()).items;
    expect(output).toMatchObject({
      scores: { "proof-of-results": { score, reason: `Gave ${score}.` } },
      total: score + 5,
    });
    expect(requests.map(({ temperature, turn }) => [temperature, turn])).toEqual(levels.map(() => [0.7, 0]));
    const { input } = (await harness.show(run)).steps.find(({ path }) => path.endsWith("levels"));
    expect(input["proof-of-results"][score]).toBe(
      levels.filter((level) => level === score).length / levels.length,
    );
  });

  test("make a scorecard that must pass the stage's checks too", async () => {
    const card = (results, ownership) => {
      const made = scorecard(undefined, results);
      made.scores.ownership.score = ownership;
      return { json: made };
    };
    const given = files("votes: 2\nchecks: [{ avoid: '/\"total\": ?6/' }]");
    const { harness } = await mocked(given, (_, number) => (number === 0 ? card(5, 3) : card(3, 5)));
    expect((await harness.run()).items[0]).toMatchObject({
      status: "blocked",
      error: expect.stringContaining("Each vote passed"),
    });
  });
});

test("a stage is told the date, a reviewer what the scorer was asked, and a schema is answered at temperature 0", async () => {
  const more = stage("verify", "review: score") + stage("sort", "schema: { type: object }");
  const replies = [scorecard(), { findings: [] }, {}];
  const { harness, requests } = await mocked(files("", more), (_, number) => ({ json: replies[number] }));
  await harness.run();
  for (const { system, temperature } of requests)
    expect([system, temperature]).toEqual([expect.stringMatching(/Today is 20\d\d-\d\d-\d\d/), 0]);
  expect(requests[1].text).toMatch(
    /The scorer was asked this:\s+<scorer-instructions>\s+Score it\..*already found each quote/s,
  );
});

test("check warns of a rubric whose stage has every tool, and takes an old sample with a new key for a sample", async () => {
  const sample = "For example:\n```yaml\nvotes: 3\nscoring: strict\n```\n";
  const { harness } = await mocked(files("", sample), () => "", "");
  expect((await harness.check()).problems).toMatchObject([
    { severity: "warning", message: expect.stringMatching(/names no agent.*tools: \[\]/) },
  ]);
});

test.each([
  ["tiny-135m", [1, 0.7]],
  ["small-2b", [3, undefined]],
])("%s is sent back with so many messages, at this temperature: %j", async (name, expected) => {
  const job = { "jobs/write.md": front("checks: [{ matches: /done/ }]", "Write.") };
  const { harness, requests } = await served(
    (_, number) => (number === 0 ? "Not yet." : "It is done."),
    job,
    { settings: `model: lab/${name}` },
  );
  expect((await harness.run()).status).toBe("done");
  expect([requests[1].messages.length, requests[1].temperature]).toEqual(expected);
});
