// The `checks:` of an agent or a stage.
import * as z from "zod";
import { leavesFolder } from "../policy/find-files.ts";
import type { Check } from "./harness.ts";
import { amount, pattern, text, texts } from "./keys.ts";
import type { At, Problems } from "./problems.ts";

/** With `each`, every line is a claim that needs a citation. */
export type QuotesCheck = Extract<Check, { kind: "quotes" }>;

const KINDS = [
  "headings",
  "matches",
  "avoid",
  "command",
  "quotes",
  "unchanged",
  "committed",
  "assert",
] as const;

const entry = z
  .strictObject({
    headings: texts,
    matches: pattern,
    avoid: pattern,
    command: z.union([text, z.boolean().transform(String)], "must be a command"),
    quotes: text,
    unchanged: texts.refine((globs) => !globs.some(leavesFolder), "must be patterns inside the workspace"),
    committed: z.literal(true),
    assert: text,
    else: text,
    unless: pattern,
    each: z.boolean(),
    baseline: z.boolean(),
    timeout: amount,
    optional: z.boolean(),
  })
  .partial();

export const checksKey = z.array(
  z.union(
    [entry, z.literal("committed").transform((): z.output<typeof entry> => ({ committed: true }))],
    `must be a list, each entry one of ${KINDS.join(", ")}`,
  ),
);

export function readChecks(
  written: z.output<typeof checksKey> | undefined,
  at: (...path: PropertyKey[]) => At,
  problems: Problems,
): Check[] {
  return (written ?? []).flatMap((values, index): Check | [] => {
    const place = at("checks", index);
    const kinds = KINDS.filter((kind) => kind in values);
    if (kinds.length !== 1)
      problems.error(place, `A check is just one of ${KINDS.join(", ")}. Start each with its own "- ".`);
    for (const [key, needs] of [
      ["unless", "quotes"],
      ["each", "quotes"],
      ["baseline", "command"],
      ["else", "assert"],
    ] as const) {
      if (key in values && !(needs in values))
        problems.error(place, `"${key}" has no effect without "${needs}". Remove it.`);
    }
    const common = { ...place, timeout: values.timeout, optional: values.optional ?? false };
    const { headings, matches, avoid, command, quotes, unchanged, unless, each, baseline = false } = values;
    if (headings) return { ...common, kind: "headings", headings };
    if (matches) return { ...common, kind: "matches", pattern: matches };
    if (avoid) return { ...common, kind: "avoid", pattern: avoid };
    if (command) return { ...common, kind: "command", command: { ...place, text: command }, baseline };
    if (quotes) return { ...common, kind: "quotes", folder: quotes, unless, each };
    if (unchanged) return { ...common, kind: "unchanged", globs: unchanged };
    if (values.assert)
      return {
        ...common,
        kind: "assert",
        expression: { ...place, text: values.assert },
        otherwise: values.else,
      };
    return values.committed ? { ...common, kind: "committed" } : [];
  });
}
