import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import * as z from "zod";
import { messageOf } from "../../journal/stops.ts";

const words = z.union([z.string(), z.number().transform(String)], "must be text");

const call = z.strictObject(
  {
    tool: z.string("must be a tool's name"),
    args: z.record(z.string(), z.unknown(), "must be a map").nullish(),
  },
  "must be a map of `tool` and `args`",
);

const reply = z
  .strictObject(
    {
      text: words.optional(),
      json: z.unknown().optional(),
      probabilities: z
        .record(
          z.string(),
          z.record(z.string(), z.number().min(0).max(1)),
          "must be a map such as { fit: { 1: 0.2, 3: 0.8 } }",
        )
        .optional(),
      calls: z.array(call, "must be a list of calls").min(1, "must hold a call").optional(),
    },
    "must be a map with one of `text`, `json` or `calls`",
  )
  .refine(
    ({ text, json, calls }) => (json === undefined) === (text !== undefined || calls !== undefined),
    "must have one of `text`, `json` or `calls`",
  );

const entry = z.strictObject(
  {
    when: z
      .union([words, z.array(words)], "must be text, or a list of texts; quote it if it has a colon")
      .optional(),
    replies: z.array(reply, "must be a list of replies").min(1, "must hold a reply"),
  },
  "must be a map of `when` and `replies`",
);

const script = z.array(entry, "must be a list of entries, each with `replies`").min(1, "must hold an entry");

export type Script = z.infer<typeof script>;
export type ScriptedReply = z.infer<typeof reply>;

export interface ScriptProblem {
  message: string;
  line?: number;
}

/** The file's entries, or everything that is wrong with it. */
export async function readScript(
  folder: string,
  file: string,
): Promise<{ script: Script } | { problems: ScriptProblem[] }> {
  try {
    return parseScript(await readFile(resolve(folder, file), "utf8"));
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === "ENOENT";
    const message = missing
      ? `The script ${file} does not exist. Create it; its path starts at the harness folder.`
      : `The script ${file} cannot be read: ${messageOf(error)}`;
    return { problems: [{ message }] };
  }
}

function parseScript(source: string): { script: Script } | { problems: ScriptProblem[] } {
  const lineCounter = new LineCounter();
  const document = parseDocument(source.replace(/^\uFEFF/, ""), { lineCounter, prettyErrors: false });
  if (document.errors.length > 0) {
    const problems = document.errors.map(({ message, pos }) => ({
      message: `Fix the script's YAML: ${message}.`,
      line: lineCounter.linePos(pos[0]).line,
    }));
    return { problems };
  }
  // Scripts repeat replies by anchor far more often than the default limit allows.
  const parsed = script.safeParse(document.toJS({ maxAliasCount: 100_000 }));
  if (parsed.success) return { script: parsed.data };

  function lineOf(path: PropertyKey[]): number {
    if (path.length === 0) return 1;
    const parent = document.getIn(path.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
      : document.getIn(path, true);
    return isNode(node) && node.range ? lineCounter.linePos(node.range[0]).line : lineOf(path.slice(0, -1));
  }

  const problems = parsed.error.issues.flatMap((issue) => {
    const last = issue.path.at(-1);
    const subject = last === undefined ? "A script" : typeof last === "string" ? `\`${last}\`` : "This item";
    if (issue.code !== "unrecognized_keys") {
      return [{ message: `${subject} ${issue.message}.`, line: lineOf(issue.path) }];
    }
    return issue.keys.map((key) => ({
      message: `Unknown key \`${key}\`. ${subject} ${issue.message}.`,
      line: lineOf([...issue.path, key]),
    }));
  });
  return { problems };
}
