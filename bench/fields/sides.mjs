// The three sides. Each has the same model, the same words, a schema that holds its replies, and three tries.
import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { createJiti } from "jiti";
import { scratch, write } from "../lift/workspace.mjs";
import { FIELDS, TASK } from "./receipts.mjs";

const TRIES = 3;
/** Each side has a context of its own, and three of the default size take 14 GB. */
const WINDOW = 4096;
const DESCRIBED = Object.entries(FIELDS)
  .map(([name, { description }]) => `- ${name}: ${description}`)
  .join("\n");

async function pitwall({ model }) {
  const { openHarness } = await import("../../dist/library/index.js");
  const folder = scratch();
  write(folder, {
    "HARNESS.md": `---\nmodel: reader\nmodels: ${JSON.stringify({ reader: { model, window: WINDOW } })}\n---\n`,
    "jobs/read.md": `---\nfor-each: in/*\nfields: ${JSON.stringify(FIELDS)}\nunresolved: continue\n---\n${TASK}\n`,
  });
  const harness = await openHarness(folder);
  return {
    async answer(text) {
      const items = [{ name: "receipt.txt", text }];
      const [{ run, status, error, output }] = (await harness.run("read", { items, again: true })).items;
      if (status === "failed") throw new Error(error);
      return {
        values: output ?? {},
        usages: (await harness.show(run)).steps.flatMap(({ usage }) => usage ?? []),
      };
    },
    async close() {
      await harness.close();
      rmSync(folder, { recursive: true });
    },
  };
}

/** The other sides borrow Pitwall's model client, and nothing else. A later try has some temperature. */
async function client(model) {
  const { openModels } = await createJiti(import.meta.url).import("../../src/models/models.ts");
  const engines = { providers: {}, retry: { attempts: 3, rest: 60 } };
  const models = openModels({ engines, folder: process.cwd(), env: process.env });
  async function ask({ system, text, schema, draw }, usages) {
    const messages = [{ role: "user", content: [{ type: "text", text }] }];
    const request = { system, messages, tools: [], schema, temperature: draw && 0.7, draw };
    const answered = await models.call([{ model, window: WINDOW }], request, {
      signal: new AbortController().signal,
    });
    if (!answered.reply) throw new Error(answered.error);
    usages.push(answered.usage);
    return answered.reply.text;
  }
  return { ask, close: () => models.close() };
}

async function plain({ model }) {
  const { ask, close } = await client(model);
  const properties = Object.fromEntries(
    Object.entries(FIELDS).map(([name, { type }]) => [
      name,
      { type: [type === "number" ? type : "string", "null"] },
    ]),
  );
  const schema = { type: "object", properties, required: Object.keys(FIELDS), additionalProperties: false };
  const system = `${TASK}\n${DESCRIBED}\nGive null for a field that the receipt does not have. Write a date as YYYY-MM-DD. Reply with JSON that fits this schema: ${JSON.stringify(schema)}`;
  return {
    async answer(text) {
      const usages = [];
      for (let draw = 0; draw < TRIES; draw++) {
        const reply = await ask({ system, text, schema, draw }, usages);
        try {
          return { values: JSON.parse(reply), usages };
        } catch {}
      }
      return { values: {}, usages };
    },
    close,
  };
}

/** LangExtract runs in Python, and hands each of its prompts to this process. */
async function langextract({ model, python }) {
  const { ask, close } = await client(model);
  const script = fileURLToPath(new URL("with-langextract.py", import.meta.url));
  const child = spawn(python, [script, `${TASK}\n${DESCRIBED}`, TRIES], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const send = (value) => child.stdin.write(`${JSON.stringify(value)}\n`);
  return {
    async answer(text) {
      const usages = [];
      for (send(text); ; ) {
        const { values, ...question } = JSON.parse((await lines.next()).value);
        if (values) return { values, usages };
        send(await ask({ system: "", ...question }, usages));
      }
    },
    close() {
      child.stdin.end();
      return close();
    },
  };
}

export const SIDES = { pitwall, plain, langextract };
