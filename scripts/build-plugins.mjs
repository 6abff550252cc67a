import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { parseSync, Visitor } from "rolldown/utils";

/** Ships the licence of each bundled library. */
export const licences = {
  name: "licences",
  generateBundle(_options, bundle) {
    const ids = Object.values(bundle).flatMap((chunk) => chunk.moduleIds ?? []);
    const folders = new Set(ids.flatMap((id) => /^\/.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id) ?? []));
    const notices = [...folders].sort().map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
      const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
      const texts = files.map((file) => readFileSync(`${folder}/${file}`, "utf8"));
      return [`${name} ${version} (${license})`, ...texts].join("\n\n");
    });
    this.emitFile({ type: "asset", fileName: "LICENSES.txt", source: notices.join("\n\n----\n\n") });
  },
};

/** By the syntax tree, since the programs that Pitwall holds as text have calls that must stay. */
function withoutImportCalls(code) {
  const calls = [];
  new Visitor({ ImportExpression: (call) => calls.push(call) }).visit(parseSync("chunk.cjs", code).program);
  return calls.reduceRight((text, { start, source }) => {
    // SQLite has a CommonJS build, and to import it would start the ESM loader.
    const isSqlite = code.slice(source.start, source.end).includes("@photostructure/sqlite");
    return `${text.slice(0, start)}${isSqlite ? "require" : "importPackage"}${text.slice(start + "import".length)}`;
  }, code);
}

function inAscii(code) {
  if (/(?<!\\)\\[\u0080-\uffff]/.test(code))
    throw new Error("A wide character follows a backslash, and cannot be escaped.");
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Gives src/cli/launch.ts what it relies on. */
export const forLauncher = {
  name: "for-launcher",
  generateBundle(_options, bundle) {
    const launcher = bundle["pitwall.cjs"];
    const hash = createHash("sha256");
    for (const chunk of Object.values(bundle).filter(({ code }) => code && code !== launcher.code)) {
      // One wide character would make V8 keep, and decode, the whole source in two bytes a character.
      const code = inAscii(withoutImportCalls(chunk.code));
      chunk.code = code;
      hash.update(code);
    }
    launcher.code = launcher.code.replace("BUILD_HASH", JSON.stringify(hash.digest("hex").slice(0, 16)));
  },
};
