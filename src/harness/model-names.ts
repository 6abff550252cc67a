// From what a `model:` says to a fallback order.
import * as z from "zod";
import { BUILT_IN_PROVIDERS, EFFORTS, type ModelChoice, type Provider, SAMPLE_MODEL } from "./engines.ts";
import { count, text } from "./keys.ts";
import { suggest } from "./problems.ts";

const price = z.number().min(0);

const SIZE = "must be a size such as 2B or 360M";
const parameters = z
  .string(SIZE)
  .regex(/^\d+(\.\d+)?[BM]$/i, SIZE)
  .transform((size) => Number.parseFloat(size) * (/B$/i.test(size) ? 1e9 : 1e6));

const tuned = z
  .strictObject({
    model: text,
    effort: z.enum(EFFORTS).optional(),
    "max-output": count.optional(),
    temperature: z.number().min(0).max(2).optional(),
    window: count.optional(),
    parameters: parameters.optional(),
    price: z.strictObject({ input: price, output: price }).optional(),
  })
  .transform(
    ({ "max-output": maxOutput, ...rest }): ModelChoice => (maxOutput ? { ...rest, maxOutput } : rest),
  );

const HOW = `must be a model such as ${SAMPLE_MODEL}, or a list of them`;
const one = z.union([text.transform((model): ModelChoice => ({ model })), tuned], HOW);

/** The models in the order in which they were written. A name may still be an alias. */
export const modelOrder = z.union(
  [z.array(one).min(1), text.transform((model) => [{ model }]), tuned.transform((choice) => [choice])],
  HOW,
);

export interface ModelNames {
  aliases: Record<string, ModelChoice[]>;
  /** Undefined if they could not be read, so that no name is faulted for it. */
  providers: Record<string, Provider> | undefined;
}

/** Calls `fault` for each name that leads nowhere, and leaves it out. */
export function resolveModels(
  order: ModelChoice[],
  names: ModelNames,
  fault: (message: string) => void,
  through: string[] = [],
): ModelChoice[] {
  return order.flatMap(({ model, ...tuning }) => {
    const alias = Object.hasOwn(names.aliases, model) ? names.aliases[model] : undefined;
    if (alias && !through.includes(model)) {
      return resolveModels(alias, names, fault, [...through, model]).map((choice) => ({
        ...choice,
        ...tuning,
      }));
    }
    const problem = alias
      ? `The alias "${model}" leads back to itself. Point it at a model.`
      : faultOf(model, names);
    if (!problem) return [{ model, ...tuning }];
    fault(problem);
    return [];
  });
}

function faultOf(model: string, { aliases, providers }: ModelNames): string | undefined {
  if (!providers) return undefined;
  const [, provider] = /^([^/]+)\/./.exec(model) ?? [];
  if (provider === undefined) {
    const known = Object.keys(aliases).filter((name) => name !== "inherit");
    const alias = known.length > 0 ? ` As an alias it is unknown. ${suggest(model, known)}` : "";
    return `"${model}" is not a model. Write provider/name, such as ${SAMPLE_MODEL}.${alias}`;
  }
  const known = [...new Set([...BUILT_IN_PROVIDERS, ...Object.keys(providers)])];
  if (known.includes(provider)) return undefined;
  return `Unknown provider "${provider}". ${suggest(provider, known)} Others go under "providers:" in HARNESS.md.`;
}
