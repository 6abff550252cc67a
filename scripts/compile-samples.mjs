// Compiles each TypeScript and JavaScript sample of the manual, and the programs in tests/library/programs, under `strict`.
// Run it in a folder where the packed package is installed, as try-package.sh does. It uses that package's manual and types.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { fromMarkdown } from "mdast-util-from-markdown";
import { globSync } from "tinyglobby";

const EXTENSIONS = { ts: "mts", typescript: "mts", js: "mjs", mjs: "mjs", javascript: "mjs" };
const PACKAGE = "node_modules/pitwall";

const fromProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const codeIn = (node) => (node.type === "code" ? [node] : (node.children ?? []).flatMap(codeIn));

rmSync("samples", { recursive: true, force: true });
mkdirSync("samples");
let count = 0;
for (const page of globSync(["README.md", "docs/*.md", "examples/*/README.md"], { cwd: PACKAGE })) {
  for (const { lang, value, position } of codeIn(fromMarkdown(readFileSync(join(PACKAGE, page), "utf8")))) {
    if (!Object.hasOwn(EXTENSIONS, lang)) continue;
    // The blank lines make an error's line that of the page.
    const { line } = position.start;
    writeFileSync(
      `samples/${page.replaceAll("/", "-")}-${line}.${EXTENSIONS[lang]}`,
      "\n".repeat(line) + value,
    );
    count++;
  }
}
if (count === 0) throw new Error(`No sample was found in ${PACKAGE}.`);
cpSync(fromProject("tests/library/programs"), "samples", { recursive: true });

const compilerOptions = {
  strict: true,
  checkJs: true,
  noEmit: true,
  target: "es2023",
  lib: ["es2023"],
  module: "nodenext",
  types: ["node"],
  typeRoots: [fromProject("node_modules/@types")],
};
writeFileSync("samples/tsconfig.json", JSON.stringify({ compilerOptions }));
const tsc = [fromProject("node_modules/typescript/bin/tsc"), "-p", "samples"];
process.exitCode = spawnSync(process.execPath, tsc, { stdio: "inherit" }).status ?? 1;
if (process.exitCode === 0) console.log(`The manual's ${count} samples compile.`);
