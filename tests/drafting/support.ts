export const JOB = "Score each grant application for its budget and its plan.";
export const APPLICATION =
  "Riverbank garden\nWe ask for 4,200 euros for soil and tools.\nWe plant in March.\n";

export const OUTLINE = { item: "Grant application", points: ["Budget", "Plan"], kind: "score" };
export const CRITERIA = {
  criteria: [
    { title: "Budget", fully: "an amount and its use", partly: "an amount alone", essential: true },
    { title: "Plan", fully: "steps with dates", partly: "steps without dates", essential: false },
  ],
  verdicts: { best: "Fund", middle: "Discuss", worst: "Decline" },
};
export const SCORES = {
  scores: {
    budget: { quotes: ["We ask for 4,200 euros for soil and tools."], reason: "Both are given.", score: 5 },
    plan: { quotes: ["We plant in March."], reason: "One step.", score: 3 },
  },
};

/** A stand-in model, which tells the three requests apart by their schemas. An answer may be a function of the request. */
export const drafting =
  ({ outline = OUTLINE, details = CRITERIA, result = SCORES } = {}) =>
  (request) => {
    const asked = request.schema?.properties ?? {};
    const isDetails = asked.criteria || asked.fields;
    const answer = asked.kind?.enum ? outline : isDetails ? details : result;
    return { json: typeof answer === "function" ? answer(request) : answer };
  };
