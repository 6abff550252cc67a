import { readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { copyExample, EXAMPLES, exampleNames, requireRoom } from "../drafting/examples.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { suggest } from "../harness/problems.ts";
import { chooseModel, saveSecret } from "./choose-model.ts";
import { type Flags, print } from "./session.ts";
import { shellWord } from "./terminal.ts";

/** Overwrites no file. An example goes into a new folder of its name, unless one is given. */
export async function init(
  flags: Flags,
  example: string | undefined,
  dir: string | undefined,
  tell = print,
): Promise<void> {
  const known = exampleNames();
  if (example !== undefined && !known.includes(example)) {
    const empty = `For an empty harness in that folder: pitwall init -C ${shellWord(example)}`;
    throw new PitwallError(`There is no example "${example}". ${suggest(example, known)} ${empty}`);
  }
  const source = example && join(EXAMPLES, example);
  const folder = resolve(dir ?? flags.C ?? example ?? ".");
  requireRoom(folder, example);

  const named = flags.model || process.env.PITWALL_MODEL;
  const chosen = named
    ? { model: named }
    : await chooseModel(source ?? folder, process.stdin.isTTY && !flags.json);
  copyExample(folder, example, chosen && { name: chosen.model });
  if (chosen) saveSecret(folder, chosen);

  const path = relative(".", folder);
  const next = `pitwall ${path ? `-C ${shellWord(path)} ` : ""}${firstCommand(source)}`;
  tell(flags, { folder, example: example ?? null, model: chosen?.model ?? null }, () =>
    [
      `Started a harness in ${path || "this folder"}.`,
      chosen
        ? `Its model is ${chosen.model}. To change that, edit HARNESS.md.`
        : "Name its model in HARNESS.md.",
      `Next: ${next}`,
    ].join("\n"),
  );
}

/** Returns the first command in an example's README that sets a model to work. */
function firstCommand(source: string | undefined): string {
  if (!source) return 'ask "Which files are here?"';
  const readme = readFileSync(join(source, "README.md"), "utf8");
  return /^pitwall (?:-C \S+ )?((?:run|ask|chat)\b.*?)(?:\s+#.*)?$/m.exec(readme)?.[1] ?? "run";
}
