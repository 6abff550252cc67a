import { describe, expect, test, vi } from "vitest";
import * as z from "zod";
import { defineTool } from "../../src/index.ts";
import { acting, calls } from "../support/acting.ts";
import { pitwall } from "../support/cli.ts";
import { folder } from "../support/folder.ts";
import { front, inbox, mocked, numberOf } from "../support/harness.ts";

describe("ask with a schema", () => {
  test("a refinement goes back to the model, and the output has the schema's defaults and transforms", async () => {
    const { harness, requests } = await mocked({}, ({ turn }) => ({ json: { n: turn === 0 ? "3" : "4" } }));
    const schema = z.object({
      n: z
        .string()
        .refine((n) => Number(n) % 2 === 0, "must be even")
        .transform(Number),
      tags: z.array(z.string()).default([]),
    });
    expect(await harness.ask("A number?", { schema })).toMatchObject({
      status: "done",
      output: { n: 4, tags: [] },
    });
    expect(requests[1].text).toContain("n: must be even");
  });

  test("a reply that never fits a JSON Schema blocks the run, with no output", async () => {
    const { harness } = await mocked({}, () => ({ json: { n: "three" } }));
    const schema = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
    const result = await harness.ask("A number?", { schema });
    expect(result).toMatchObject({
      status: "blocked",
      output: null,
      error: expect.stringContaining("n must be number"),
    });
  });

  test("the schema still holds after a pause, and the conversation remembers the reply", async () => {
    const replies = [
      calls(["Write", { file_path: "a", content: "" }]),
      { json: { n: "x" } },
      { json: { n: 77 } },
      "Yes.",
    ];
    const { harness, requests } = await mocked({}, (_, n) => replies[n], "tools: [Write]");
    const { waiting } = await harness.ask("A number?", {
      schema: z.object({ n: z.number() }),
      conversation: "c",
    });
    expect((await harness.approve(waiting[0].id)).output).toEqual({ n: 77 });
    expect((await harness.ask("Sure?", { conversation: "c" })).output).toBe("Yes.");
    expect(requests.at(-1).text).toContain('{"n":77}');
  });

  test("a schema that cannot be used is refused before any run", async () => {
    const { harness } = await mocked({}, () => "No.");
    for (const schema of [
      z.array(z.string()),
      z.object({ at: z.date() }),
      { type: "object", requierd: [] },
      "object",
    ])
      await expect(harness.ask("?", { schema })).rejects.toThrow("The option schema is wrong.");
    expect(await harness.runs()).toEqual([]);
  });
});

describe("a signal", () => {
  test("stops its own call alone, and the run resumes without repeating what was done", async () => {
    let hangs = true;
    const files = { ...inbox(2), "jobs/j.md": front("for-each: inbox/*", "Read it.") };
    const { harness, requests } = await mocked(files, (request) =>
      hangs && request.text.includes("Item number 1") ? { fault: "hang" } : "Read.",
    );
    const stop = new AbortController();
    const running = harness.run("j", { signal: stop.signal });
    await vi.waitUntil(() => requests.length === 2, 20_000);
    stop.abort(new Error("The user left."));
    const stopped = await running;
    expect(stopped.status).toBe("failed");
    expect(stopped.items.map(({ error }) => error)).toEqual([null, "The user left."]);
    hangs = false;
    expect((await harness.resume(stopped.run, { signal: undefined })).status).toBe("done");
    expect(requests.map(numberOf)).toEqual([0, 1, 1]);
  });

  test("times out ask and a chat's turn, and starts nothing once it is aborted", async () => {
    const { harness } = await mocked({}, () => ({ fault: "hang" }));
    await expect(harness.ask("?", { signal: AbortSignal.abort() })).rejects.toThrow("aborted");
    await expect(harness.ask("?", { signal: 5 })).rejects.toThrow("must be an AbortSignal");
    expect(await harness.runs()).toEqual([]);
    expect((await harness.ask("?", { signal: AbortSignal.timeout(50) })).status).toBe("failed");
    const stop = new AbortController();
    const chat = await harness.chat({ signal: stop.signal });
    const turn = chat.say("?");
    stop.abort();
    expect((await turn).status).toBe("failed");
    await expect(chat.end()).resolves.toBeNull();
  });
});

describe("a rule for a tool that the program supplies", () => {
  const keys = "tools: [refund]\npermissions:\n  ask: [refund]";

  test("is graded by the program's own check, with no warning", async () => {
    const tools = [
      defineTool({ name: "refund", description: "Refunds.", input: z.object({}), run: () => "" }),
    ];
    const { harness } = await acting({ keys, tools, model: () => "" });
    expect(await harness.check()).toMatchObject({ problems: [], rules: [{ strength: "enforced" }] });
  });

  test("is a warning for the command, which still refuses a slip and still runs nothing", async () => {
    const root = folder({ "HARNESS.md": front(`model: ollama/m\n${keys}`) });
    const checked = await pitwall(root, "check");
    expect(checked).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("This folder has no tool refund"),
    });
    expect((await pitwall(root, "ask", "?")).code).toBe(2);
    const slips = folder({ "HARNESS.md": front("permissions:\n  deny: [bash, Teleport]") });
    const { problems } = (await pitwall(slips, "check", "--json")).json;
    expect(problems.filter(({ severity }) => severity === "error")).toHaveLength(2);
  });
});
