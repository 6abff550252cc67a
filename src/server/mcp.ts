// The jobs and their results as tools for other agents. None of them answers what waits for a person.
import { Server } from "@modelcontextprotocol/server";
import * as z from "zod";
import manifest from "../../package.json" with { type: "json" };
import type { Input, Job } from "../harness/harness.ts";
import { confinedInputs, confinedItem } from "../items/drop-file.ts";
import { messageOf } from "../journal/stops.ts";
import type { Harness } from "../library/interface.ts";
import { RESULT_QUERY, RUN_QUERY } from "../library/open-harness.ts";
import { runAsShown } from "../records/withheld.ts";
import { validToday } from "../runtime/harnesses.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { validSetup } from "../runtime/setup.ts";
import { hashOf } from "../store/ids.ts";
import { LONGEST_PAGE } from "../table/pages.ts";
import { requireCasesShown } from "./withheld-cases.ts";

const INSTRUCTIONS =
  'Runs the jobs of one Pitwall harness. A run whose status is "waiting" needs a person, who decides in the console or with "pitwall inbox". No tool here can.';

interface Offer {
  name: string;
  description: string;
  input: z.ZodObject;
  isReadOnly: boolean;
  call(args: Record<string, unknown>): Promise<object>;
}

export function mcpServerOf(runtime: Runtime, harness: Harness): Server {
  const server = new Server(
    { name: "pitwall", version: manifest.version },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  const offers = async (): Promise<Offer[]> => [
    ...[...(await validToday(runtime.harnesses)).harness.jobs.values()].map((job) =>
      runnerOf(runtime, harness, job),
    ),
    ...readersOf(runtime, harness),
  ];
  server.setRequestHandler("tools/list", async () => ({
    tools: (await offers()).map(({ name, description, input, isReadOnly }) => ({
      name,
      description,
      inputSchema: z.toJSONSchema(input) as { type: "object" },
      annotations: { readOnlyHint: isReadOnly },
    })),
  }));
  server.setRequestHandler("tools/call", async ({ params }) => {
    try {
      const offer = (await offers()).find(({ name }) => name === params.name);
      if (!offer) throw new Error(`There is no tool "${params.name}".`);
      const { data, error } = offer.input.safeParse(params.arguments ?? {});
      if (error) throw new Error(z.prettifyError(error));
      const result = await offer.call(data);
      const isError =
        !offer.isReadOnly && "status" in result && !["done", "waiting"].includes(String(result.status));
      return {
        content: [{ type: "text", text: JSON.stringify(result) }],
        structuredContent: { ...result },
        isError,
      };
    } catch (error) {
      return { content: [{ type: "text", text: messageOf(error) }], isError: true };
    }
  });
  return server;
}

function runnerOf(runtime: Runtime, harness: Harness, job: Job): Offer {
  // Models' APIs take few characters in a tool's name.
  const name = /^[\w-]{1,50}$/.test(job.name)
    ? job.name
    : `${job.name.replace(/[^\w-]+/g, "_").slice(0, 43)}_${hashOf(job.name).slice(0, 6)}`;
  // An input that is called "item" keeps the name.
  const takesItem = !!job.forEach && job.forEach.kind !== "results" && !job.inputs.item;
  const item = z
    .string()
    .optional()
    .describe("A file or folder in the workspace, to take in place of the new items.");
  return {
    name: `run_${name}`,
    description:
      `Runs the job ${job.name}${job.forEach ? " on its new items" : ""}, and waits until it stops. ${job.description}`.trim(),
    input: z.strictObject({
      ...Object.fromEntries(Object.entries(job.inputs).map(([key, input]) => [key, typeOf(input)])),
      ...(takesItem && { item }),
    }),
    isReadOnly: false,
    async call(args) {
      const setup = await validSetup(runtime);
      const { item: path, ...others } = args;
      const input = await confinedInputs(setup, job, takesItem ? others : args);
      const items =
        takesItem && typeof path === "string" ? [{ path: await confinedItem(setup, path) }] : undefined;
      return runAsShown(await harness.run(job.name, { input, items }));
    },
  };
}

function typeOf({ type, description, default: fallback }: Input): z.ZodType {
  const file = z.string().describe("A path in the workspace.");
  const plain = Array.isArray(type)
    ? z.enum(type)
    : { text: z.string(), number: z.number(), boolean: z.boolean(), file }[type];
  const described = description ? plain.describe(description) : plain;
  return fallback === undefined ? described : described.optional();
}

function readersOf(runtime: Runtime, harness: Harness): Offer[] {
  const limit = RUN_QUERY.limit.max(LONGEST_PAGE);
  const readers: Omit<Offer, "isReadOnly">[] = [
    {
      name: "results",
      description: "A job's results across all its runs, a page at a time.",
      input: z.strictObject({ job: z.string(), ...RESULT_QUERY, limit }).partial(),
      call: ({ job, ...query }) => harness.results(job as string | undefined, query),
    },
    {
      name: "runs",
      description: "The runs, newest first.",
      input: z.strictObject({ ...RUN_QUERY, limit }).partial(),
      call: async (query) => ({ runs: await harness.runs(query) }),
    },
    {
      name: "show",
      description:
        "One run or result: its status, output, scorecards with their quotes, items, and what waits for a person.",
      input: z.strictObject({ run: z.string() }),
      async call({ run }) {
        const { steps: _steps, ...shown } = await harness.show(String(run));
        await requireCasesShown((await runtime.store.open()).database, shown.run);
        return runAsShown(shown);
      },
    },
  ];
  return readers.map((reader) => ({ ...reader, isReadOnly: true }));
}
