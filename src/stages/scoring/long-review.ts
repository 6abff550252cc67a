import type { Setting } from "../../agent/setting.ts";
import type { Task } from "../../agent/task.ts";
import type { Scorecard } from "../../checks/scorecard.ts";
import { textShower } from "../../documents/shown-text.ts";
import { passagesAround } from "../long/passages.ts";
import { roomIfLong } from "../long/room.ts";
import type { Paragraph } from "../stage-prompt.ts";
import { materialOf } from "../stage-prompt.ts";
import * as words from "../words.ts";
import type { Work } from "../work.ts";
import { strongestFirst } from "./gather.ts";

/** The reviewer of an item that is too long for its window is shown the passages that the scores rest on. */
export async function quotedIfLong(
  card: Scorecard,
  bare: Task,
  work: Work,
  setting: Setting,
): Promise<Paragraph[] | undefined> {
  if (!work.item) return undefined;
  const { document } = work.item;
  const show = textShower(document, false);
  const room = await roomIfLong(show(), bare, setting);
  if (room === undefined) return undefined;
  return [
    ...materialOf(work, show(passagesAround(document, strongestFirst([card]), room).spans)),
    words.ONLY_QUOTED,
  ];
}
