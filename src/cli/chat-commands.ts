// What a message that starts with "/" does in a chat.

import { PitwallError } from "../harness/pitwall-error.ts";
import { suggest } from "../harness/problems.ts";
import type { RunResult } from "../records/shown.ts";
import { describeInbox } from "./describe-waiting.ts";
import type { Session } from "./session.ts";
import { note, oneLine, paragraphs, table } from "./terminal.ts";

const SHOWN = 5;

const OWN = {
  skill: "/skill <name> [words], or /<name>: start a skill",
  job: "/job <name> [input=value …], or /<name>: run a job",
  inbox: "/inbox: decide what waits",
  help: "/help",
  exit: "/exit, Ctrl-D or Ctrl-C: end the conversation",
};

interface Ways {
  say(text: string): Promise<void>;
  show(result: RunResult): Promise<void>;
}

export interface Commands {
  names: string[];
  obey(message: string, ways: Ways): Promise<void>;
}

export async function commandsOf(session: Session): Promise<Commands> {
  const { harness } = session;
  const { skills, jobs } = await harness.check();
  return {
    names: [...Object.keys(OWN), ...[...skills, ...jobs].map(({ name }) => name)].map((name) => `/${name}`),
    async obey(message, { say, show }) {
      // A path such as /etc/hosts is no command.
      const [, word, rest = ""] = /^\/([^\s/]+)(?:\s+(.*))?$/s.exec(message.trim()) ?? [];
      if (word === undefined) return say(message);
      // A proposal that was accepted a moment ago may have added it.
      const today = await harness.check();
      const [skillNames, jobNames] = [
        today.skills.map(({ name }) => name),
        today.jobs.map(({ name }) => name),
      ];
      const isNamedNext = (word === "skill" || word === "job") && rest !== "";
      const [, name = word, words = isNamedNext ? "" : rest] =
        (isNamedNext && /^(\S+)(?:\s+(.*))?$/s.exec(rest)) || [];
      if (word === "inbox") return decideAll(session);
      if (word !== "job" && skillNames.includes(name)) return say(`/${name} ${words}`.trim());
      if (word !== "skill" && jobNames.includes(name))
        return show(await harness.run(name, { input: inputsIn(words) }));
      if (Object.hasOwn(OWN, name)) {
        const rows = [...today.skills, ...today.jobs].map(({ name, description }) => [
          `/${name}`,
          oneLine(description, 80),
        ]);
        return note(paragraphs([Object.values(OWN).join("\n"), table(["skills and jobs", ""], rows)]));
      }
      const known = isNamedNext
        ? word === "job"
          ? jobNames
          : skillNames
        : [...skillNames, ...jobNames, ...Object.keys(OWN)];
      throw new PitwallError(
        `There is no ${isNamedNext ? word : "command"} "${name}". ${suggest(name, known)}`,
      );
    },
  };
}

/** A value runs up to the next `name=`, so it needs no quotes. */
function inputsIn(words: string): Record<string, string> {
  const pairs = words.split(/\s+(?=[\w-]+=)/).filter(Boolean);
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, name, value = ""] = /^([\w-]+)=(.*)$/s.exec(pair) ?? [];
      if (!name)
        throw new PitwallError(`Write a job's inputs as name=value, and not as "${oneLine(pair, 40)}".`);
      return [name, value.replace(/^(["'])(.*)\1$/s, "$2")];
    }),
  );
}

async function decideAll(session: Session): Promise<void> {
  const { harness, isAttended, command } = session;
  const waiting = await harness.inbox();
  if (waiting.length === 0 || !isAttended) return note(describeInbox(waiting, command));
  await (await import("./on-the-spot.ts")).decideEach(session, waiting);
}

/** Lists the waiting and blocked runs in a few lines. */
export async function describeAwaited({ harness, command }: Session): Promise<string> {
  const [waiting, blocked] = [
    await harness.inbox(),
    await harness.runs({ status: "blocked", limit: SHOWN + 1 }),
  ];
  const list = (title: string, lines: string[]): string | false =>
    lines.length > 0 &&
    [title, ...lines.slice(0, SHOWN), ...(lines.length > SHOWN ? ["…"] : [])].join("\n  ");
  return paragraphs([
    list(
      `Waiting for you: ${waiting.length}. To decide: /inbox`,
      waiting.map(({ kind, id, run, text }) => `${kind} ${id} (run ${run}): ${oneLine(text, 70)}`),
    ),
    list(
      `Blocked. For more: ${command} show <run>`,
      blocked.map(({ run, name, error }) => oneLine(`${run} ${name}: ${error}`, 110)),
    ),
  ]);
}
