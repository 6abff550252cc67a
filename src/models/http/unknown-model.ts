import type { Failure } from "../backend.ts";
import { retirementOf, suggestModels } from "../catalogue.ts";
import { splitName } from "../split-name.ts";
import type { Endpoint } from "./endpoint.ts";
import { listModels } from "./list-models.ts";

/** A 404 that does not speak of the model is more likely a wrong url. Pitwall's own advice says "model's". */
const SAYS_UNKNOWN =
  /^HTTP (404|410).*\bmodels?\b(?!')|^HTTP 40[03].*\bmodel\b.*(not exist|not found|retired|deprecated|no longer)/i;

/** Where a provider refuses a model's name, this adds why, if that is known, and the names that it does have. */
export async function explainUnknownModel(
  refusal: Failure,
  model: string,
  endpoint: Endpoint,
): Promise<Failure> {
  const retirement = retirementOf(model);
  if (!SAYS_UNKNOWN.test(refusal.error) && !(retirement && /^HTTP (404|410)/.test(refusal.error)))
    return refusal;
  const listed = await listModels(endpoint).catch(() => undefined);
  const isUnknown = retirement || (listed && !listed.includes(splitName(model).name));
  if (!isUnknown) return refusal;
  const sentences = [refusal.error.replace(/\.$/, ""), retirement, suggestModels(model, listed)];
  return { ...refusal, fault: "lasting", error: sentences.filter(Boolean).join(". ") };
}
