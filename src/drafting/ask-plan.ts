// A model makes a plan in two short answers: first the kind of job, and then its criteria, fields or labels.
import { askAside } from "../agent/aside.ts";
import { fitTokens } from "../agent/fit-tokens.ts";
import type { Setting } from "../agent/setting.ts";
import { refused } from "../checks/contract.ts";
import type { Scope } from "../journal/scope.ts";
import { type Details, detailsSchema, OUTLINE_SCHEMA, type Outline, type Plan, tidied } from "./plan.ts";
import * as words from "./words.ts";

/** How many tokens of a sample a small and a large model are shown. */
const [SHORT_SAMPLE, LONG_SAMPLE] = [300, 2000];

export interface Planning extends words.Asked {
  earlier?: Plan;
  /** Returns a name for the job that is free in this harness. */
  nameFor(wanted: string): string;
  /** Returns what keeps the harness from loading with this plan, if anything does. */
  problemWith(plan: Plan): Promise<string | undefined>;
}

/** Each problem goes back to the model. Throws `Blocked` if its attempts run out. */
export async function askPlan(scope: Scope, setting: Setting, planning: Planning): Promise<Plan> {
  const { description, notes, sample, earlier } = planning;
  const isSmall = await scope.step("profile", { effect: "none" }, async () => {
    const [{ size }] = await setting.models.profiles(setting.modelsFor(setting.harness.defaultAgent));
    return size !== "large";
  });
  const outline = await askAside<Outline, Outline>(scope, setting, {
    name: "outline",
    instructions: words.OUTLINING,
    prompt: words.request({ description, notes }),
    schema: OUTLINE_SCHEMA,
    check: async (answer) => ({
      ok: true,
      value: { ...answer, name: planning.nameFor(earlier?.name ?? answer.name) },
    }),
  });
  // A small model that has seen a sample may write that sample into its criteria, so it sees one only to name fields.
  const shown = sample && (!isSmall || outline.kind === "extract") ? sample : undefined;
  return askAside<Details, Plan>(scope, setting, {
    name: "details",
    instructions: words.detailing(outline.kind, isSmall),
    prompt: words.request({
      ...{ description, notes },
      sample: shown && fitTokens(shown, isSmall ? SHORT_SAMPLE : LONG_SAMPLE),
      earlier: earlier?.kind === outline.kind ? earlier.details : undefined,
    }),
    schema: detailsSchema(outline.kind, isSmall),
    async check(answer) {
      const details = tidied(answer);
      if (!details.ok) return details;
      const plan = { ...outline, details: details.value };
      const problem = await planning.problemWith(plan);
      return problem === undefined ? { ok: true, value: plan } : refused(problem);
    },
  });
}
