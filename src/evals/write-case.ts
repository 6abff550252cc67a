// This file writes a scene as the text of a case.
import { posix } from "node:path";
import { stringify } from "yaml";
import { contentOf, itemText } from "../documents/item.ts";
import { freeName, slugOf } from "../policy/file-names.ts";
import type { PersonsReply, Scene } from "../rehearsal/rehearsal.ts";

export interface NewCase {
  scene: Scene;
  expect: Record<string, unknown>;
  /** This is for whoever reads the file. No judge is given it. */
  comment: string;
  /** Whether the item's text goes into the file. Without it the case needs the item's file, or the store. */
  holdsText: boolean;
}

export function caseText({ scene, expect, comment, holdsText }: NewCase): string {
  const { task, date, answers, calls } = scene;
  const item = "job" in task ? task.item : undefined;
  const isRow = Object.keys(item?.fields ?? {}).length > 0;
  const keys = {
    ...("job" in task
      ? { item: item?.key, input: unlessEmpty(task.input) }
      : { agent: task.agent || undefined, prompt: task.prompt }),
    date,
    expect: unlessEmpty(expect),
    answers: unlessEmpty(answers.map(asWritten)),
    calls: unlessEmpty(calls),
    ...(holdsText &&
      item &&
      contentOf(item).ok && {
        fields: isRow ? item.fields : undefined,
        mail: item.mail && {
          ...item.mail,
          references: undefined,
          replyTo: undefined,
          isAutomatic: undefined,
        },
        result: item.result && { ...item.result, origin: undefined },
        text: itemText(item),
      }),
  };
  return `---\n# ${comment.replace(/\s+/g, " ")}\n${stringify(keys, { lineWidth: 0, aliasDuplicateObjects: false })}---\n`;
}

/** Returns a free path such as evals/screen/ada.md, made from an item's name. A README there would not be a case. */
export function casePath(folder: string, name: string, isTaken: (path: string) => boolean): string {
  const path = `evals/${folder}/${slugOf(posix.parse(name).name) || "case"}.md`;
  return freeName(path, (next) => isTaken(next) || next.endsWith("/readme.md"));
}

function asWritten({ decision, text, to }: PersonsReply): unknown {
  if (decision === "answered") return { answer: text };
  const verb = decision === "approved" ? "approve" : "reject";
  return text || to ? { [verb]: text, to } : verb;
}

function unlessEmpty<T extends object>(value: T): T | undefined {
  return Object.keys(value).length > 0 ? value : undefined;
}
