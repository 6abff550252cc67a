// With `sees: pages`, a model that takes pictures is shown the item's pages beside its text.
import type { Setting } from "../agent/setting.ts";
import type { BlobPart } from "../documents/parts.ts";
import { keepPicture } from "../documents/picture.ts";
import type { Stage } from "../harness/harness.ts";
import type { Scope } from "../journal/scope.ts";
import { leaveMark } from "../tools/marks.ts";
import * as words from "./words.ts";
import { agentOf, type Work } from "./work.ts";

const MOST_PAGES = 20;
/** At about 1,600 tokens each, the pictures take at most a third of the window. */
const WINDOW_A_PAGE = 4800;

export interface Pages {
  pictures: BlobPart[];
  /** Tells the model which page each picture is. */
  note: string;
}

export const NO_PAGES: Pages = { pictures: [], note: "" };

export async function pagesFor(
  scope: Scope,
  stage: Stage,
  { item }: Work,
  setting: Setting,
  isInParts = false,
): Promise<Pages> {
  if (!stage.seesPages || !item) return NO_PAGES;
  const { gaps, ...pages } = await scope.step("pages", { effect: "none" }, async () => {
    const profiles = await setting.models.profiles(setting.modelsFor(agentOf(stage, setting)));
    const window = profiles.find(({ pictures }) => pictures)?.window;
    if (window === undefined) return { ...NO_PAGES, gaps: [] };
    if (isInParts)
      return { ...NO_PAGES, gaps: ["The item was read in parts, without pictures of its pages."] };
    const most = Math.max(Math.min(MOST_PAGES, Math.floor(window / WINDOW_A_PAGE)), 1);
    const { pagePictures } = await import("../documents/page-pictures.ts");
    const [pictures, labels, gaps]: [BlobPart[], string[], string[]] = [[], [], []];
    for (const { name, original } of item.documents) {
      const bytes = original && (await setting.blobs.get(original));
      if (!bytes) continue;
      const drawn = await pagePictures(name, bytes, most - pictures.length);
      for (const [index, picture] of drawn.pictures.entries()) {
        const kept = await keepPicture(picture, "image/jpeg", setting.blobs);
        if (!kept.ok) continue;
        pictures.push(kept.value);
        labels.push(`${name}, page ${index + 1}`);
      }
      if (drawn.pages > drawn.pictures.length)
        gaps.push(
          `The model saw pictures of only ${drawn.pictures.length} of the ${drawn.pages} pages of ${name}.`,
        );
    }
    return { pictures, note: words.pictures(labels), gaps };
  });
  for (const text of gaps) await leaveMark(scope, { kind: "gap", text });
  return pages;
}
