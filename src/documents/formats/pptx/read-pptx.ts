import type { Attempt, Document } from "../../document.ts";
import { Refusal, tooManyPages } from "../../limits.ts";
import { COMMENT, compose, PAGE_BREAK } from "../docx/compose.ts";
import { type OfficeFile, readOffice, targetOf, textTrees } from "../office-zip.ts";
import { child, childrenOf, descendant, type Element } from "../xml.ts";
import { type Deck, type Sheet, slideBlocks } from "./slide.ts";

const HIDDEN_SLIDE_GAP = "A hidden slide, which an audience would not see, is left out.";
const NOTES_GAP = "The speaker's notes are not read.";

export function readPptx(bytes: Uint8Array): Promise<Attempt<Document>> {
  return readOffice(bytes, "PPTX", readSlides);
}

/** Each slide is a page. A hidden slide is an empty one, so that pages have the numbers that PowerPoint shows. */
async function readSlides(file: OfficeFile): Promise<Document> {
  const treeOf = textTrees(file);
  const main = targetOf(await file.relationships(""), "officeDocument") ?? "ppt/presentation.xml";
  const [root, related] = [await treeOf(main), await file.relationships(main)];
  if (root.name !== "presentation") throw new Error("The main part is not a presentation.");
  const slides = childrenOf(child(root, "sldIdLst"), "sldId");
  const excess = tooManyPages(slides.length);
  if (excess) throw new Refusal(excess);
  const { cx = Infinity, cy = Infinity } = child(root, "sldSz")?.attributes ?? {};
  const deck: Deck = {
    size: { x: 0, y: 0, width: Number(cx), height: Number(cy) },
    gaps: new Set(),
    read: new Set(),
  };

  const sheetAt = async (path: string): Promise<Sheet> => ({
    root: await treeOf(path),
    links: await file.relationships(path),
  });
  /** Many slides share a layout, a master and a theme. */
  const shared = new Map<string, Sheet>();
  async function partOf(sheet: Sheet | undefined, type: string): Promise<Sheet | undefined> {
    const path = sheet && targetOf(sheet.links, type);
    if (path && !shared.has(path)) shared.set(path, await sheetAt(path));
    return shared.get(path ?? "");
  }

  async function pageOf(slide: Sheet): Promise<Element[]> {
    if (/^(0|false)$/.test(slide.root.attributes.show ?? "")) {
      deck.gaps.add(HIDDEN_SLIDE_GAP);
      return [];
    }
    if (hasNotes(await partOf(slide, "notesSlide"))) deck.gaps.add(NOTES_GAP);
    const layout = await partOf(slide, "slideLayout");
    const master = await partOf(layout, "slideMaster");
    const theme = await partOf(master, "theme");
    const blocks = slideBlocks(
      [slide, layout, master].flatMap((each) => each ?? []),
      theme?.root,
      deck,
    );
    return targetOf(slide.links, "comments") ? [...blocks, COMMENT] : blocks;
  }

  const pages: Element[][] = [];
  for (const { attributes } of slides)
    pages.push([PAGE_BREAK], await pageOf(await sheetAt(related.get(attributes.id ?? "")?.target ?? "")));
  return compose({ headers: [], body: pages.slice(1).flat(), notes: [], footers: [] }, deck.gaps);
}

/** A page of notes also has a picture of its slide, and its number. */
function hasNotes(notes: Sheet | undefined): boolean {
  return childrenOf(child(notes?.root, "cSld", "spTree"), "sp").some(
    (shape) => descendant(shape, "ph")?.attributes.type === "body" && descendant(shape, "t")?.text.trim(),
  );
}
