// This program is only compiled, by scripts/compile-samples.mjs. Each expected error shows that a type is not `any`.
import { type Answer, defineTool, type Fields, openHarness, type Quote, type Scorecard } from "pitwall";
import * as z from "zod";

const withZod = defineTool({
  name: "refund",
  description: "Refunds an order.",
  input: z.object({ order: z.string(), count: z.number().default(1) }),
  run({ order, count }) {
    // @ts-expect-error
    order.toFixed();
    return order.repeat(count);
  },
});
const withJsonSchema = defineTool<{ order: string }>({
  name: "look-up",
  description: "Finds an order.",
  input: { type: "object", properties: { order: { type: "string" } } },
  run: ({ order }) => order.toUpperCase(),
});
const harness = await openHarness(".", {
  tools: [
    withZod,
    withJsonSchema,
    defineTool({
      name: "a",
      description: "A.",
      input: z.object({ n: z.number() }),
      run: (args) => args.n.toFixed(),
    }),
    defineTool({
      name: "b",
      description: "B.",
      input: { type: "object" },
      run: (args) => String(args.order),
    }),
  ],
});
const { signal } = new AbortController();

const answer = await harness.ask("?", { schema: z.object({ n: z.string().transform(Number) }), signal });
// @ts-expect-error
answer.output.n;
if (answer.status === "done") {
  answer.output.n satisfies number;
  // @ts-expect-error
  answer.output.other;
}
(await harness.ask<{ n: number }>("?", { schema: { type: "object" } })) satisfies Answer<{ n: number }>;

const { stages, run } = await harness.run("screen", { signal });
await harness.resume(run, { signal });
await harness.agreement("screen", { rehearse: true, signal });
await harness.eval(undefined, { repeats: 1, signal });
(stages.score as Scorecard).scores.plan?.quotes satisfies Quote[] | undefined;
// @ts-expect-error
(stages.read as Fields<{ total: number }>).total satisfies string;
