// A model makes a plan in two short answers: first the kind of job and its points, and then the details of each point.
import { askAside } from "../agent/aside.ts";
import { fitTokens } from "../agent/fit-tokens.ts";
import type { Setting } from "../agent/setting.ts";
import { refused } from "../checks/contract.ts";
import type { Scope } from "../journal/scope.ts";
import { type Details, detailsSchema, type Outline, outlineSchema, type Plan, tidied } from "./plan.ts";
import * as words from "./words.ts";

const SAMPLE_TOKENS = 2000;

export interface Planning extends words.Asked {
  earlier?: Plan;
  /** The person's own choice, which holds whatever the model says. */
  kind: Outline["kind"] | undefined;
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
    prompt: words.request({
      description,
      notes,
      earlier: earlier && { points: earlier.points, kind: earlier.kind },
    }),
    schema: outlineSchema(isSmall),
    check: async (answer) => ({ ok: true, value: { ...answer, kind: planning.kind ?? answer.kind } }),
  });
  const name = await scope.step("name", { effect: "none" }, () =>
    planning.nameFor(`${outline.kind} ${(earlier ?? outline).item}`),
  );
  return askAside<Details, Plan>(scope, setting, {
    name: "details",
    instructions: words.detailing(outline.kind, isSmall),
    prompt: words.request({
      ...{ description, notes, points: outline.points },
      // A small model reads slowly, and might write the sample into the harness.
      sample: sample && !isSmall ? fitTokens(sample, SAMPLE_TOKENS) : undefined,
      earlier: earlier?.kind === outline.kind ? earlier.details : undefined,
    }),
    schema: detailsSchema(outline, isSmall),
    async check(answer) {
      const details = tidied(answer);
      if (!details.ok) return details;
      const plan = { ...outline, name, details: details.value };
      const problem = await planning.problemWith(plan);
      return problem === undefined ? { ok: true, value: plan } : refused(problem);
    },
  });
}
