import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { parse, resolve } from "node:path";
import { type Attempt, failure, type Recognition, success } from "../documents/document.ts";
import { tooLarge } from "../documents/limits.ts";
import { readDocument } from "../documents/read-document.ts";
import type { Job } from "../harness/harness.ts";
import { parseInput } from "../harness/inputs.ts";
import { suggest } from "../harness/problems.ts";
import { isSecret, within } from "../policy/workspace.ts";

/** Returns the job's parsed inputs, or all their problems at once. A file is read now, to be stored with the run. */
export async function readInputs(
  job: Job,
  given: Record<string, unknown>,
  workspace: string,
  recognitionFor?: (file: string) => Recognition,
): Promise<Attempt<Record<string, unknown>>> {
  const names = Object.keys(job.inputs);
  const problems = Object.keys(given).flatMap((name) =>
    names.includes(name) ? [] : `The job ${job.name} has no input "${name}". ${suggest(name, names)}`,
  );
  const values: Record<string, unknown> = {};
  for (const [name, input] of Object.entries(job.inputs)) {
    const written = given[name] ?? input.default;
    if (written === undefined)
      problems.push(
        `The job ${job.name} needs the input "${name}"${input.description ? ` (${input.description})` : ""}. Add --input ${name}=…`,
      );
    else if (input.default === undefined && typeof written === "string" && /^\s+$/.test(written))
      problems.push(`The input "${name}" is blank. Write something in it.`);
    values[name] = null;
    if (written === undefined || written === null) continue;
    const parsed = parseInput(input, written);
    const value =
      parsed.ok && input.type === "file"
        ? await readFileInput(String(parsed.value), workspace, recognitionFor?.(String(parsed.value)))
        : parsed;
    if (value.ok) values[name] = value.value;
    else problems.push(`The input "${name}" ${value.problem.replace(/\.?$/, ".")}`);
  }
  return problems.length > 0 ? failure(problems.join("\n")) : success(values);
}

/** The path is relative to the workspace, or else to the current folder, which is how a shell completes it. */
async function readFileInput(
  path: string,
  workspace: string,
  recognition?: Recognition,
): Promise<Attempt<object>> {
  const file = [resolve(workspace, path), resolve(path)].find(
    (each) => existsSync(each) && statSync(each).isFile(),
  );
  if (!file) return failure(`names ${path}, which is no file in ${workspace}`);
  const real = realpathSync.native(file);
  const shown = within(workspace, real) ?? real;
  if (isSecret(path) || isSecret(shown)) return failure(`names ${path}, which is protected`);
  const excess = tooLarge(statSync(real).size);
  const document = excess ? failure(excess) : await readDocument(file, readFileSync(real), { recognition });
  if (!document.ok) return failure(`names ${path}, which cannot be read. ${document.problem}`);
  const { base, name } = parse(file);
  return success({ name: base, stem: name, path: shown, text: document.value.text });
}
