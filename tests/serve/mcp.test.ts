import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { PROJECT } from "../support/cli.ts";
import { front, mocked } from "../support/harness.ts";
import { scoring, screening } from "./support.ts";

test("the official client runs a job and reads its results, and can approve nothing", async () => {
  const files = {
    ...screening(),
    "jobs/gate.md": front("approval: Ship it?\ninputs: { task: file }"),
    "jobs/reply.md": front("for-each: { results: screen }", "Reply."),
  };
  const { root, harness } = await mocked(files, scoring);
  const client = new Client({ name: "test", version: "1.0.0" });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [`${PROJECT}dist/cli/pitwall.cjs`, "mcp", "-C", root],
    }),
  );
  onTestFinished(() => client.close());
  const call = (name, args = {}) => client.callTool({ name, arguments: args });

  const { tools } = await client.listTools();
  expect(tools.filter(({ inputSchema }) => inputSchema.properties?.item).map(({ name }) => name)).toEqual([
    "run_screen",
  ]);
  expect(tools.map(({ name }) => name)).toEqual([
    "run_gate",
    "run_reply",
    "run_screen",
    "results",
    "runs",
    "show",
  ]);
  expect(await call("run_screen")).toMatchObject({
    isError: false,
    structuredContent: { status: "done", items: [{ key: "inbox/ada.txt" }] },
  });
  const [row] = (await call("results", { job: "screen" })).structuredContent.results;
  expect((await call("show", { run: row.run })).structuredContent.output).toMatchObject({
    verdict: "shortlist",
    total: 10,
  });

  for (const args of [{}, { task: `${PROJECT}package.json` }, { task: "inbox/ada.txt", approve: true }])
    expect((await call("run_gate", args)).isError).toBe(true);
  const [{ id }] = (await call("run_gate", { task: "inbox/ada.txt" })).structuredContent.waiting;
  expect((await call("approve", { id })).isError).toBe(true);
  expect(await harness.inbox()).toMatchObject([{ id }]);
});
