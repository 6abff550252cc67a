import { readFileSync } from "node:fs";
import { diffArrays } from "diff";
import fc from "fast-check";
import { globSync } from "tinyglobby";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { unmarked } from "../../src/harness/markdown.ts";
import { Problems } from "../../src/harness/problems.ts";
import { readRubric } from "../../src/harness/rubric.ts";
import { inMannerOf, merged } from "../../src/proposals/lines.ts";
import { plain } from "../../src/tools/files/rewrite.ts";
import { readJobForm, writeJobForm } from "../../web/editing/job-file.ts";
import { readRubricForm, writeRubricForm } from "../../web/editing/rubric-file.ts";
import { PROJECT } from "../support/cli.ts";

const SEEDED = { seed: 17, numRuns: 40 };
const RUBRIC = { read: readRubricForm, write: writeRubricForm };
const JOB = { read: readJobForm, write: writeJobForm };

/** Does what the console and the server do between them. */
function saved({ read, write }, file, change = () => {}) {
  const form = read(plain(file));
  change(form);
  return { form, file: inMannerOf(file, write(plain(file), form)) };
}

const linesOf = (text) => text.replace(/^\ufeff/, "").match(/[^\n]*\n|[^\n]+/g);
const lost = (before, after) =>
  diffArrays(linesOf(before), linesOf(after)).flatMap(({ removed, value }) => (removed ? value : []));
const commentsIn = (text) => text.match(/(# |<!-- )kept \d+/g) ?? [];
const bare = (form) => JSON.parse(JSON.stringify(form, (key, value) => (key === "at" ? undefined : value)));

/** Only lines that match `own` may differ. A comment may be lost only with the line of a `removed` entry. */
function expectKept(before, file, own, removed) {
  const lines = lost(before, file);
  expect(lines.filter((line) => !own.test(line))).toEqual([]);
  const gone = commentsIn(lines.filter((line) => removed?.test(line)).join(""));
  expect(commentsIn(file)).toEqual(
    expect.arrayContaining(commentsIn(before).filter((each) => !gone.includes(each))),
  );
}

/** What people type, with much that means something to YAML. */
const typed = fc.constantFrom(
  "plain words",
  "a, b",
  "x: y",
  "the #1 seller",
  '"quoted"',
  "it's",
  "true",
  "007",
  "{{ a }}",
  "- dash",
  "日本語",
  "[x]",
  "$& \\n",
  "*star",
);

/** Each call of `pick` is a choice of layout. `~` becomes a comment with a number of its own. */
function written(make) {
  return fc.gen().map((gen) => {
    const pick = (...choices) => choices[gen(fc.nat, { max: choices.length - 1 })];
    let count = 0;
    const text = make(pick).replaceAll("~", () => `kept ${++count}`);
    const lineEnd = pick(
      () => "\n",
      () => "\r\n",
      () => pick("\n", "\r\n"),
    );
    return pick("", "\ufeff") + pick(text, text.trimEnd()).replace(/\n/g, () => lineEnd());
  });
}

function mapIn(pick, key, entries, indent = "") {
  const inner = indent + pick("  ", "    ");
  const pairs = entries.map(
    ([name, value]) => `${pick(name, name, `"${name}"`)}:${pick(" ", "   ")}${value}`,
  );
  const lines = (end) =>
    pairs
      .map(
        (pair, at) => `${pick("", "", `${inner}# ~\n`, "\n")}${inner}${pair}${end(at)}${pick("", "  # ~")}\n`,
      )
      .join("");
  return `${pick("", `${indent}# ~\n`)}${indent}${key}:${pick(
    () => ` { ${pairs.join(", ")} }${pick("", " # ~")}\n`,
    () => ` {${pairs.join(",")}}\n`,
    () => `${pick("", " # ~")}\n${lines(() => "")}`,
    () => ` {\n${lines((at) => (at < pairs.length - 1 ? "," : pick("", ",")))}${inner}}\n`,
  )()}`;
}

const rubrics = written((pick) => {
  const settings = [
    mapIn(pick, "verdicts", [
      ["shortlist", 8],
      ["maybe", pick("6", "6.0")],
      ["pass", 0],
    ]),
    pick("", mapIn(pick, "weights", [[pick("proof-of-results", "Proof of results"), 2]])),
    pick(
      "",
      mapIn(pick, "must", [
        ["ownership", 3],
        ["proof-of-results", 1],
      ]),
    ),
    pick(
      "",
      mapIn(pick, "notes", [["flags", "'Anything odd.'"]]),
      "notes:\n  flags: >\n    Anything\n    odd.\n  # ~\n",
    ),
  ];
  const criterion = (title) => {
    const [bullet, bold, gap] = [pick("- ", "* ", "-   ", "-\u00a0"), pick("", "**"), pick("", "", "\n")];
    const level = (score) =>
      `${bullet}${bold}${score}${pick(":", " –")}${bold} ${title} at ${score}${pick("", "", "\n    and more")}\n${gap}`;
    const levels = pick([1, 3, 5], [5, 3, 1]).map(level).join("");
    const heading = pick(`## ${title}`, `##  ${title} `, `${title}\n---`);
    return `${heading}\n${pick("", "\n", "Look closely.\n\n")}${pick(levels, `<!-- tune -->\n${levels}<!-- /tune -->\n`)}\n${pick("", "Afterword.\n\n", "<!-- ~ -->\n\n")}`;
  };
  return `---\n${settings.join(pick("", "\n"))}---\n${pick("", "\n", "# Our rubric\n\nBe fair.\n\n")}${["Proof of results", "Ownership"].map(criterion).join("")}`;
});

/** Each is a change to the form, and what a line must hold for that change to touch it. */
const RUBRIC_CHANGES = [
  [(form) => (form.verdicts[1].text = "7.5"), /maybe/],
  [(form, words) => (form.verdicts[0].name = words), /shortlist/],
  [(form, words) => form.verdicts.push({ name: words, text: "9" }), /pass/],
  [(form) => form.verdicts.splice(0, 1), /shortlist/, /shortlist/],
  [(form) => form.verdicts.splice(1, 1), /maybe/, /maybe/],
  [(form) => (form.criteria[1].weight = "3"), /proof/i],
  [(form) => (form.criteria[0].weight = ""), /weights|proof|^ *(}|# kept.*)?\s*$/i, /./],
  [(form) => (form.criteria[0].must = ""), /proof/, /proof/],
  [(form) => (form.criteria[1].must = "5"), /ownership/],
  [(form) => (form.criteria[0].title = "Outcomes"), /^(?!.* at \d).*proof|^---/i],
  [(form, words) => (form.criteria[0].about = `Mind ${words}`), /Look closely/],
  [(form, words) => (form.criteria[1].levels[1].text = `has ${words}\nand so on`), /Ownership at 3|and more/],
  [(form) => (form.criteria[0].levels[1].name = "2"), /results at 3/],
  [(form) => form.criteria[0].levels.splice(1, 1), /results at 3|and more/],
  [(form, words) => (form.introduction = `Read ${words}`), /Our rubric|Be fair|^\s*$/],
  [
    (form, words) => (form.notes = [{ at: form.notes[0]?.at, name: "flags", text: words }]),
    /flags|Anything|odd/,
  ],
];

describe("a rubric's form", () => {
  test("saved unchanged, changes no byte", () => {
    fc.assert(
      fc.property(rubrics, (file) => void expect(saved(RUBRIC, file).file).toBe(file)),
      SEEDED,
    );
  });

  test("touches only the lines of what was changed, keeps the comments, and reads back", () => {
    const property = fc.property(
      rubrics,
      fc.constantFrom(...RUBRIC_CHANGES),
      typed,
      (before, [change, own, removed], words) => {
        const { form, file } = saved(RUBRIC, before, (given) => change(given, words));
        expectKept(before, file, own, removed);
        expect(file.startsWith("\ufeff")).toBe(before.startsWith("\ufeff"));
        if (!/(?<!\r)\n/.test(before)) expect(file).not.toMatch(/(?<!\r)\n/);
        expect(bare(readRubricForm(plain(file)))).toEqual(bare(form));

        const problems = new Problems();
        const rubric = readRubric({ path: "", text: unmarked(plain(file)) }, problems);
        expect(problems.list()).toEqual([]);
        expect(rubric.criteria.map(({ title, weight, must }) => [title, weight, must])).toEqual(
          form.criteria.map(({ title, weight, must }) => [
            title,
            Number(weight || 1),
            must ? Number(must) : undefined,
          ]),
        );
      },
    );
    fc.assert(property, { ...SEEDED, numRuns: 120 });
  });

  test("adds and removes criteria and levels, and their settings follow", () => {
    const before =
      "---\nweights: { a: 2 } # Doubled.\n---\n## A\n- 1: x\n- 2: y\n\n<!-- On B. -->\n## B\n* 5: high\n* 1: low\n";
    const levels = [
      { name: "0", text: "no" },
      { name: "1", text: "yes" },
    ];
    const { file } = saved(RUBRIC, before, ({ criteria }) => {
      criteria.shift();
      criteria[0].levels.push({ name: "3", text: "middle" });
      criteria.push({ title: "Team's fit", about: "", weight: "3", must: "", levels });
    });
    expect(file).toBe(
      "---\nweights: { teams-fit: 3 } # Doubled.\n---\n<!-- On B. -->\n## B\n* 5: high\n* 3: middle\n* 1: low\n\n## Team's fit\n- 0: no\n- 1: yes\n",
    );
  });

  test("gives a rubric its first settings, and is not offered where YAML has anchors or errors", () => {
    const body = "## A\n- 1: x\n- 2: y\n";
    const { file } = saved(RUBRIC, body, ({ verdicts }) => verdicts.push({ name: "fine", text: "0" }));
    expect(file).toBe(`---\nverdicts: { fine: 0 }\n---\n${body}`);
    for (const yaml of ["weights: &w { a: 2 }\nmust: *w", "weights: { a"])
      expect(readRubricForm(`---\n${yaml}\n---\n${body}`)).toBeUndefined();
  });
});

const jobs = written((pick) => {
  const fields = [
    `  supplier: ${pick("text", "{ type: text, description: Who sent it }")}${pick("", " # ~")}\n`,
    mapIn(
      pick,
      "total",
      [
        ["type", "number"],
        ["required", pick("true", "false")],
      ],
      "  ",
    ),
    pick(
      "  kind: [bill, credit, 3]\n",
      "  kind:\n    - bill # ~\n    # ~\n    - credit\n    - 3\n",
      "  kind:\n    type:\n    - bill\n    - credit # ~\n    - 3\n",
    ),
    `  lines:\n${mapIn(
      pick,
      "each",
      [
        ["what", "text"],
        ["amount", "number"],
      ],
      "    ",
    )}`,
  ];
  const keys = `fields:\n${fields.join("")}${pick("", "# ~\nunresolved: continue\n")}`;
  const front = `for-each: inbox/*${pick("", " # ~")}\n${pick("", 'schedule: "0 8 * * 1" # ~\n', "watch: false\n")}`;
  return pick(
    `---\n${front}${keys}---\nRead it.\n`,
    `---\n${front}---\n<!-- ~ -->\n## extract\n\`\`\`yaml\n${keys}\`\`\`\nRead it.\n`,
  );
});

const blank = { name: "due", type: "date", description: "", required: false, choices: [], each: [] };
const JOB_CHANGES = [
  [([supplier], words) => (supplier.description = words), /supplier/],
  [([supplier]) => (supplier.name = "vendor"), /supplier/],
  [([, total]) => (total.required = !total.required), /required/, /required/],
  [([, total], words) => (total.description = words), /required/],
  [([, total], words) => Object.assign(total, { type: "choice", choices: [{ text: words }] }), /number/],
  [([, , kind], words) => kind.choices.push({ text: words }), /kind/],
  [([, , kind]) => kind.choices.shift(), /bill/, /bill/],
  [([, , kind]) => (kind.required = true), /kind|bill|credit|- 3|# kept/],
  [([, , , lines]) => lines.each.push(blank), /amount/],
  [([, , , lines]) => (lines.each[0].type = "date"), /what/],
  [(fields, words) => fields.push({ ...blank, description: words }), /^$/],
  [(fields) => fields.shift(), /supplier/, /supplier/],
  [
    (_fields, _words, form) => Object.assign(form, { schedule: "30 9 * * 1-5", timezone: "Asia/Tokyo" }),
    /schedule/,
  ],
  [(_fields, _words, form) => (form.watch = true), /watch/],
];

describe("a job's form", () => {
  test("saved unchanged, changes no byte, also of the examples' files", () => {
    fc.assert(
      fc.property(jobs, (file) => void expect(saved(JOB, file).file).toBe(file)),
      SEEDED,
    );
    const paths = globSync("examples/*/{jobs/*,context/rubric}.md", { cwd: PROJECT, absolute: true });
    expect(paths.length).toBeGreaterThan(5);
    for (const path of paths) {
      const file = readFileSync(path, "utf8");
      expect(saved(path.includes("/jobs/") ? JOB : RUBRIC, file).file).toBe(file);
    }
  });

  test("touches only the lines of what was changed, keeps the comments, and reads back", () => {
    const property = fc.property(
      jobs,
      fc.constantFrom(...JOB_CHANGES),
      typed,
      (before, [change, own, removed], words) => {
        const { form, file } = saved(JOB, before, (given) => change(given.stages[0].fields, words, given));
        expectKept(before, file, own, removed);
        expect(bare(readJobForm(plain(file)))).toEqual(bare(form));
      },
    );
    fc.assert(property, { ...SEEDED, numRuns: 120 });
  });

  test("writes what YAML reads as the same words", () => {
    const property = fc.property(fc.string({ unit: "grapheme", minLength: 1 }), (description) => {
      const { file } = saved(
        JOB,
        "---\nfields:\n  a: text\n---\n",
        ({ stages }) => (stages[0].fields[0].description = description),
      );
      expect(parse(file.slice(4, -4))).toEqual({ fields: { a: { type: "text", description } } });
    });
    fc.assert(property, SEEDED);
  });
});

test("two changes are joined unless they touch the same line", () => {
  const base = Array.from({ length: 6 }, (_, at) => `line ${at}\n`);
  const place = fc.nat({ max: 5 });
  const put = fc.constantFrom("", "new\n", "two\nlines\n");
  const property = fc.property(place, place, put, put, (mine, theirs, a, b) => {
    const [own, other] = [a.replaceAll("\n", "!\n"), b.replaceAll("\n", "?\n")];
    const joined = merged(base.join(""), base.with(mine, own).join(""), base.with(theirs, other).join(""));
    expect(joined).toBe(
      mine === theirs && own !== other ? undefined : base.with(mine, own).with(theirs, other).join(""),
    );
  });
  fc.assert(property, { ...SEEDED, numRuns: 300 });
  expect(merged("a\n", "b", "a\nc\n")).toBeUndefined();
});
