// All that a program can be written against, one line for each thing. A release may add lines, and may drop none.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import ts from "typescript";
import { ROUTES } from "../../src/server/app.ts";
import { openApi } from "../../src/server/openapi.ts";

const built = (path) => fileURLToPath(new URL(`../../dist/${path}`, import.meta.url));

async function flags(words = []) {
  const { stdout } = await promisify(execFile)(process.execPath, [
    built("cli/pitwall.cjs"),
    ...words,
    "--help",
  ]);
  const section = (title) => new RegExp(`^${title}:\\n((?: .*\\n)+)`, "m").exec(stdout)?.[1] ?? "";
  const command = ["pitwall", ...words].join(" ");
  const lines = [/^Usage: (.*)/.exec(stdout)[1].replace(/ \[(options|command)\]/g, "")];
  for (const [, flag] of section("Options").matchAll(/^ {2}(-\S+(?: [<-]\S+)*)/gm))
    if (!flag.startsWith("-h")) lines.push(`${command} ${flag}`);
  for (const [, name] of section("Commands").matchAll(/^ {2}(?!help)([a-z]+)/gm))
    lines.push(...(await flags([...words, name])));
  return lines;
}

function routes() {
  const { paths, components } = openApi(ROUTES);
  const fields = (lead, { properties = {}, items, anyOf = [], required = [] } = {}) => [
    ...Object.entries(properties).flatMap(([name, part]) => [
      `${lead}.${name}${required.includes(name) ? "" : "?"}`,
      ...fields(`${lead}.${name}`, part),
    ]),
    ...[items ?? [], anyOf].flat().flatMap((part) => fields(lead, part)),
  ];
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, { security, parameters, requestBody, responses }]) => {
      const [lead, [[type, { schema }]]] = [
        `${method.toUpperCase()} ${path}`,
        Object.entries(responses[200].content),
      ];
      return [
        `${lead} for ${security[0].token} gives ${schema?.$ref.split("/").at(-1) ?? type}`,
        ...parameters.flatMap((parameter) => (parameter.in === "query" ? `${lead}?${parameter.name}` : [])),
        ...fields(`${lead} body`, requestBody?.content["application/json"]?.schema),
      ];
    }),
  );
  return [
    ...operations,
    ...Object.entries(components.schemas).flatMap(([name, schema]) => fields(`api ${name}`, schema)),
  ];
}

/** Each named type is spelt out under its own name, once for each choice of its type arguments. */
function types() {
  const file = built("library/index.d.ts");
  const program = ts.createProgram([file], {
    strict: true,
    target: ts.ScriptTarget.ES2023,
    types: [],
    // The second has AbortSignal.
    lib: ["lib.es2023.d.ts", "lib.webworker.d.ts"],
  });
  const checker = program.getTypeChecker();
  const [lines, seen] = [[], new Set()];
  const isOurs = (symbol) => symbol?.declarations?.some((node) => node.getSourceFile().fileName === file);
  function spell(path, type, depth = 0) {
    if (type.isUnion()) return type.types.map((member) => spell(path, member, depth));
    const name = type.symbol?.name ?? "";
    if (name === "Array" || name === "Promise")
      return spell(name === "Array" ? `${path}[]` : path, checker.getTypeArguments(type)[0], depth);
    const [properties, signatures] = [type.getProperties().filter(isOurs), type.getCallSignatures()];
    if (depth > 6 || properties.length + signatures.length === 0)
      return lines.push(`${path}: ${checker.typeToString(type)}`);
    const isNamed = /^[A-Z]/.test(name);
    if (isNamed) lines.push(`${path}: ${name}`);
    if (isNamed && seen.has(type)) return;
    seen.add(type);
    const lead = isNamed ? name : path;
    for (const property of properties)
      spell(`${lead}.${property.name}`, checker.getTypeOfSymbol(property), isNamed ? 1 : depth + 1);
    for (const signature of signatures) {
      for (const [index, parameter] of signature.parameters.entries())
        spell(`${lead}(${index})`, checker.getTypeOfSymbol(parameter), depth + 1);
      spell(`${lead}()`, signature.getReturnType(), depth + 1);
    }
  }
  for (const exported of checker.getExportsOfModule(
    checker.getSymbolAtLocation(program.getSourceFile(file)),
  )) {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    spell(
      `export ${exported.name}`,
      symbol.flags & ts.SymbolFlags.Function
        ? checker.getTypeOfSymbol(symbol)
        : checker.getDeclaredTypeOfSymbol(symbol),
    );
  }
  return lines;
}

export async function surface() {
  return [...new Set([...(await flags()), ...routes(), ...types()])].sort();
}
