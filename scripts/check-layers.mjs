// Refuses an import that goes up or across the layers of src/, and a circle of imports. Imports of types count too.
// The layers are read from the first table of docs/architecture.md, so that the page cannot go stale.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import ts from "typescript";

const [table] = /^\|.*\n(\|.*\n)+/m.exec(readFileSync("docs/architecture.md", "utf8"));
const layers = new Map(
  [...table.matchAll(/^\| *(\d+) *\| *`([\w-]+)\/`/gm)].map(([, layer, folder]) => [folder, Number(layer)]),
);
const imports = new Map(
  readdirSync("src", { recursive: true })
    .map((path) => path.replaceAll("\\", "/"))
    .filter((path) => path.endsWith(".ts") && path.includes("/"))
    .map((path) => {
      const named = ts
        .preProcessFile(readFileSync(`src/${path}`, "utf8"))
        .importedFiles.map(({ fileName }) => fileName);
      return [
        path,
        named.filter((name) => /^\..*\.ts$/.test(name)).map((name) => posix.join(path, "..", name)),
      ];
    }),
);

const problems = new Set();
const folderOf = (path) => path.split("/")[0];
for (const [path, targets] of imports) {
  const own = folderOf(path);
  if (!layers.has(own)) problems.add(`src/${own}/ is not in the table of docs/architecture.md.`);
  for (const target of targets)
    if (folderOf(target) !== own && !(layers.get(folderOf(target)) < layers.get(own)))
      problems.add(`src/${path} imports ${target}, which is not in a lower layer. See docs/architecture.md.`);
}

const visited = new Set();
function visit(path, trail) {
  if (trail.includes(path))
    problems.add(
      `These files import each other in a circle: ${trail.slice(trail.indexOf(path)).join(", ")}.`,
    );
  if (visited.has(path)) return;
  visited.add(path);
  for (const target of imports.get(path) ?? []) visit(target, [...trail, path]);
}
for (const path of imports.keys()) visit(path, []);

for (const problem of problems) console.error(problem);
if (problems.size > 0) process.exitCode = 1;
