// The plain call, in three forms. It has the same model and words as Pitwall and as many tries, and gives no evidence.
import { createJiti } from "jiti";
import { rubricOf } from "./sets.mjs";

const TRIES = 3;
const LETTERS = [..."ABCDEFGHIJ"];

export const PLAIN_FORMS = ["letter", "word", "schema"];

/** It borrows Pitwall's model client, and nothing else. */
export async function openPlain(form, model, set) {
  const { openModels } = await createJiti(import.meta.url).import("../../src/models/models.ts");
  const engines = { providers: {}, retry: { attempts: 3, rest: 60 } };
  const models = openModels({ engines, folder: process.cwd(), env: process.env });
  const { briefing, criteria, levels } = set;

  /** A reply that `read` cannot use is asked for again, with some temperature so that it may differ. */
  async function ask(usages, system, text, more, read) {
    for (let draw = 0; draw < TRIES; draw++) {
      const request = {
        system,
        messages: [{ role: "user", content: [{ type: "text", text }] }],
        tools: [],
        temperature: draw && 0.7,
        draw,
        ...more,
      };
      const answered = await models.call([{ model }], request, { signal: new AbortController().signal });
      if (!answered.reply) throw new Error(answered.error);
      usages.push(answered.usage);
      const value = read(answered.reply.text);
      if (value) return value;
    }
  }

  async function oneByOne(item, usages) {
    const words = levels.map((text, level) => (form === "letter" ? LETTERS[level] : text.split(" ")[0]));
    const options = levels.map((text, level) =>
      form === "letter" ? `${LETTERS[level]}. ${text}` : `- ${text}`,
    );
    const order = `Which fits? Answer with ${form === "letter" ? "one letter" : "its words alone"}.`;
    const given = [];
    for (const { title, about } of criteria) {
      const text = [`${item}\n`, `Criterion: ${title}`, about, ...options, order].join("\n");
      const read = (reply) => words.find((word) => new RegExp(`^\\W*${word}\\b`, "i").test(reply));
      const word = await ask(usages, briefing, text, { expects: { words } }, read);
      given.push(word ? words.indexOf(word) : null);
    }
    return given;
  }

  async function allAtOnce(item, usages) {
    const titles = criteria.map(({ title }) => title);
    const properties = Object.fromEntries(titles.map((title) => [title, { enum: levels }]));
    const schema = { type: "object", properties, required: titles, additionalProperties: false };
    const system = `${briefing}\n\n${rubricOf(set)}\nReply with JSON that gives, for each heading, the words of the level that fits.`;
    const answer = await ask(usages, system, item, { schema }, parsed);
    return titles.map((title) => (levels.includes(answer?.[title]) ? levels.indexOf(answer[title]) : null));
  }

  return {
    async answer({ text }) {
      const usages = [];
      const given = await (form === "schema" ? allAtOnce : oneByOne)(
        `<item>\n${text.trim()}\n</item>`,
        usages,
      );
      return { levels: given, usages };
    },
    close: () => models.close(),
  };
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
