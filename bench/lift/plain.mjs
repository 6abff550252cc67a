// The plain loop: ask, run the calls, and stop at the first reply that has none. It finds scores and code among other words.
// Where scores are missing or the visible tests fail, it starts again, for as many turns as Pitwall has.
import { createJiti } from "jiti";
import { LEVELS } from "./cases.mjs";
import { BRIEFING, bugPrompt, MAX_OUTPUT, TEST_COMMAND, TOOLS, TURNS } from "./task.mjs";
import { write } from "./workspace.mjs";

const source = (path) => createJiti(import.meta.url).import(`../../src/${path}.ts`);

/** It borrows Pitwall's model client and the descriptions of its tools, and nothing else. */
export async function openPlain(model, workspace) {
  const { openModels } = await source("models/models");
  const engines = { providers: {}, retry: { attempts: 3, rest: 60 } };
  const models = openModels({ engines, folder: process.cwd(), env: process.env });
  const offers = [];
  for (const name of TOOLS) {
    const file = name.toLowerCase();
    const { description, input } = (await source(`tools/${name === "Bash" ? "shell" : "files"}/${file}`))[
      file
    ];
    offers.push({ name, description, input });
  }

  /** Each further try is a new draw, with some temperature so that it may differ. */
  async function tries(attempt) {
    const spent = { replies: [], input: 0, output: 0 };
    while (spent.replies.length < TURNS && !(await attempt(spent)));
    return spent;
  }

  async function loop(system, prompt, tools, spent) {
    const messages = [{ role: "user", content: [{ type: "text", text: prompt }] }];
    const draw = spent.replies.length;
    while (spent.replies.length < TURNS) {
      const request = { system, messages, tools, temperature: draw && 0.7, draw };
      const { reply, usage, error } = await models.call([{ model, maxOutput: MAX_OUTPUT }], request, {
        signal: new AbortController().signal,
      });
      if (!reply) throw new Error(error);
      spent.replies.push([reply.text, ...reply.calls.map(({ tool, args }) => `${tool} ${args}`)].join("\n"));
      spent.input += usage.input;
      spent.output += usage.output;
      if (reply.calls.length === 0) break;
      const results = [];
      for (const { id, tool, args } of reply.calls) {
        const { text, failed } = await useTool(tool, args, workspace).then(
          (text) => ({ text, failed: false }),
          ({ message }) => ({ text: message, failed: true }),
        );
        results.push({ id, tool, content: [{ type: "text", text }], failed });
      }
      messages.push(reply, { role: "tool", results });
    }
  }

  return {
    async scoring({ task, rubric, document, truth }) {
      const titles = truth.map(({ title }) => title);
      const form = `Score each criterion with 1, 3 or 5. Start your reply with these lines:\n${titles.map((title) => `${title}: <score>`).join("\n")}`;
      const spent = await tries(async (so) => {
        await loop(`${BRIEFING.scoring}\n\n${rubric}`, `${task}\n\n${document}\n\n${form}`, [], so);
        return readScores(so.replies.at(-1), titles).every(({ level }) => level !== null);
      });
      return { ...spent, scores: readScores(spent.replies.at(-1), titles) };
    },
    bugs: (given) =>
      tries(async (spent) => {
        write(workspace.folder, { "solution.py": given.code });
        await loop(BRIEFING.bugs, bugPrompt(given), offers, spent);
        const isEdited = workspace.read("solution.py") !== given.code;
        const code = isEdited ? undefined : readCode(spent.replies.at(-1), given.code);
        if (code) write(workspace.folder, { "solution.py": code });
        return (await workspace.shell(TEST_COMMAND)).endsWith("All tests pass.");
      }),
    close: () => models.close(),
  };
}

async function useTool(tool, args, workspace) {
  const { command, file_path, content, old_string, new_string } = JSON.parse(args);
  if (tool === "Bash") return workspace.shell(command);
  const name = file_path.split("/").at(-1);
  if (!["solution.py", "check.py"].includes(name)) throw new Error("The files are solution.py and check.py.");
  const before = workspace.read(name);
  if (tool === "Read") return before;
  if (tool === "Edit" && !before.includes(old_string)) throw new Error("old_string is not in the file.");
  write(workspace.folder, {
    [name]: tool === "Edit" ? before.replace(old_string, () => new_string) : content,
  });
  return "Done.";
}

/** The level that follows each criterion's name. Any other figure may be part of a reason, so it is not taken for a score. */
export function readScores(reply, titles) {
  const level = `(?<![\\d/.]|out of )[${LEVELS.join("")}](?!\\d)`;
  return titles.map((title) => {
    const found = new RegExp(`${title}\\W*(?:score\\W*)?(${level})`, "i").exec(reply)?.[1];
    return { level: found ? Number(found) : null };
  });
}

/** The last whole version of the function that differs from the original, in a code block or not. */
export function readCode(reply, original) {
  const start = original.slice(0, original.indexOf("(") + 1).replace("(", "\\(");
  const versions = [...`${reply}\n`.matchAll(new RegExp(`${start}.*\\n(?:[ \\t].*\\n|\\n)*`, "g"))];
  const changed = versions.filter(([text]) => text.trim() !== original.trim());
  // One that runs to the very end of a long reply may have been cut off.
  const ended = changed.filter(({ 0: text, index }) => index + text.length < reply.length);
  const code = (ended.at(-1) ?? changed.at(-1))?.[0];
  return code && [...(reply.match(/^(import \w+|from (?!solution)\w+ import .+)$/gm) ?? []), code].join("\n");
}
