import { posix } from "node:path";
import * as z from "zod";
import type { Report, ReportFormat } from "./harness.ts";
import { text } from "./keys.ts";
import { type Loader, readNamed } from "./loader.ts";
import type { At } from "./problems.ts";
import { checkTemplate, type Variables } from "./templates.ts";

export const reportKey = z.union(
  [
    text.transform((to) => ({ template: undefined, to })),
    z.strictObject({ template: text.optional(), to: text }),
  ],
  "must be a path such as reports/latest.xlsx, or { template: …, to: … }",
);

const FORMATS: Record<string, ReportFormat> = {
  ".md": "markdown",
  ".html": "html",
  ".htm": "html",
  ".csv": "csv",
  ".xlsx": "xlsx",
};

const ITEM_FIELDS =
  `key name text fields run version status error interrupted outdated output stage pass artifacts flags
  followups disputed findings degraded gaps usage models unpriced fallback`.split(/\s+/);

/** The report of a job that has no items is about its one run, and sees that run's `variables`. */
export async function readReport(
  loader: Loader,
  written: z.output<typeof reportKey>,
  at: At,
  variables: Variables,
  hasItems: boolean,
): Promise<Report | undefined> {
  const { problems } = loader;
  const to = { ...at, text: written.to };
  const common: Variables = { date: true, job: true, run: { id: true }, input: variables.input ?? true };
  await checkTemplate(to, common, problems);
  const format = FORMATS[posix.extname(written.to).toLowerCase()];
  if (!format) problems.error(at, "A report's name gives its format. End it in .md, .html, .csv or .xlsx.");
  if (written.template === undefined) return format && { template: undefined, to, format };
  if (format === "xlsx")
    problems.error(at, `A template cannot make a workbook. Write report: "${written.to}" instead.`);

  const file = await readNamed(loader, written.template, at);
  if (!file) return undefined;
  const template = { file: file.path, line: 1, text: file.text };
  const item: Variables = {
    ...Object.fromEntries(ITEM_FIELDS.map((name) => [name, true])),
    stages: variables.stages ?? true,
    calls: variables.calls ?? true,
  };
  const used = await checkTemplate(
    template,
    {
      ...common,
      items: true,
      problems: true,
      models: true,
      scripted: true,
      remaining: true,
      ...(!hasItems && variables),
    },
    problems,
    Object.fromEntries(namesOfItems(file.text).map((name) => [name, item])),
  );
  if (hasItems && !used.includes("problems")) {
    const remedy = "Add {% for item in problems %}{{ item.name }}: {{ item.error }}{% endfor %}.";
    problems.warning(
      template,
      `This report leaves out "problems", so an item that was not done would not show. ${remedy}`,
    );
  }
  return format && { template, to, format };
}

/** The names that only ever stand for an item: those of loops over `items`, `problems` or a selection of them. */
function namesOfItems(template: string): string[] {
  const bindings = [
    ...template.matchAll(/\b(?:(assign)\s+([\w-]+)\s*=|for\s+([\w-]+)\s+in)\s*([^\s|%]+)([^%\n]*)/g),
  ];
  const lists = new Set(["items", "problems"]);
  const loops = new Set<string>();
  const others = new Set<string>();
  for (const [, assign, assigned, looped, source = "", filters = ""] of bindings) {
    const isItems =
      lists.has(source) &&
      !others.has(source) &&
      !/\|(?!\s*(sort|sort_natural|reverse|where|where_exp|concat)\b)/.test(filters);
    (isItems ? (assign ? lists : loops) : others).add(assigned ?? looped ?? "");
  }
  return [...loops].filter((name) => !others.has(name) && !lists.has(name));
}
