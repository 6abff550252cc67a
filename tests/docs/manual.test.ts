// The manual's links lead somewhere, and its samples are what Pitwall takes.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fromMarkdown } from "mdast-util-from-markdown";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { plainText, walk } from "../../src/harness/markdown.ts";
import { PROJECT, pitwall } from "../support/cli.ts";

const pages = globSync(["README.md", "docs/*.md", "examples/*/{README.md,docs/*.md}"], { cwd: PROJECT });
const nodesOf = (path, type) =>
  [...walk(fromMarkdown(readFileSync(path, "utf8")).children)].filter((node) => node.type === type);
const anchorOf = (heading) =>
  plainText(heading)
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

test.each(pages)("each link of %s leads to a file and a heading", (page) => {
  const broken = nodesOf(join(PROJECT, page), "link").filter(({ url }) => {
    if (url.startsWith("https://")) return false;
    const [file, anchor] = url.split("#");
    const target = join(PROJECT, file ? join(dirname(page), file) : page);
    return !existsSync(target) || (anchor && !nodesOf(target, "heading").map(anchorOf).includes(anchor));
  });
  expect(broken.map(({ url }) => url)).toEqual([]);
});

test("each sample's front matter is a map, and no key of it is empty", () => {
  const fronts = pages
    .flatMap((page) => nodesOf(join(PROJECT, page), "code"))
    .flatMap(({ value }) => /^---\n(.*?)\n---/s.exec(value)?.[1] ?? []);
  expect(fronts.length).toBeGreaterThan(5);
  for (const front of fronts) expect(Object.values(parse(front)), front).not.toContain(null);
});

test("in a sample with stages, each section opens with the block that makes it a stage", () => {
  const jobs = pages
    .flatMap((page) => nodesOf(join(PROJECT, page), "code"))
    .filter(({ value }) => /^## .*\n+```yaml/m.test(value));
  expect(jobs.length).toBeGreaterThan(3);
  expect(jobs.flatMap(({ value }) => value.match(/^## .*\n+(?!\n|```yaml)/gm) ?? [])).toEqual([]);
});

test("the page on commands names each command", async () => {
  const { stdout } = await pitwall(PROJECT, "--help");
  const names = [...stdout.split("Commands:")[1].matchAll(/^ {2}(?!help)([a-z]+)/gm)].map(([, name]) => name);
  const page = readFileSync(join(PROJECT, "docs/commands.md"), "utf8");
  expect(names).toContain("run");
  expect(names.filter((name) => !new RegExp(`\`${name}[ \`]`).test(page))).toEqual([]);
});
