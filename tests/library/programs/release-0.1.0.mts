// This program uses the types as release 0.1.0 allowed. It is only compiled, by scripts/compile-samples.mjs.
import { defineTool, type Harness, openHarness, type RunResult, type ToolDefinition } from "pitwall";

const tools: ToolDefinition[] = [
  defineTool<{ order: string }>({ name: "a", description: "A.", input: {}, run: ({ order }) => order }),
  defineTool({ name: "b", description: "B.", run: (args: { order: string }) => args.order }),
  { name: "c", description: "C.", run: (args: { order: string }, { step }) => step("s", () => args.order) },
];
const named: ToolDefinition<{ order: string }> = defineTool({
  name: "d",
  description: "D.",
  run: ({ order }) => order.trim(),
});
const annotated = defineTool({ name: "e", description: "E.", run: (args: { n: number }) => args.n });
annotated satisfies { run: (args: { n: number }, context: never) => unknown };
const wrap = <Args,>(definition: ToolDefinition<Args>): ToolDefinition<Args> => defineTool(definition);
tools.push(wrap(named), annotated);
const harness: Harness = await openHarness(".", { tools });
const options: Parameters<Harness["ask"]>[1] = { agent: "a", conversation: "c" };
const result: Awaited<ReturnType<Harness["ask"]>> = await harness.ask("?", options);
result.output = "A text.";
const ask: (prompt: string) => Promise<RunResult> = harness.ask;
await ask(String(result.output));
