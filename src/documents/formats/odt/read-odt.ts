import type { Attempt, Document } from "../../document.ts";
import { Refusal } from "../../limits.ts";
import { compose } from "../docx/compose.ts";
import { LOCKED, type OfficeFile, readOffice, textTrees } from "../office-zip.ts";
import { child, type Element } from "../xml.ts";
import { blocksOf, type Reading } from "./blocks.ts";
import { fillOf, Styles } from "./styles.ts";

const MANIFEST = "META-INF/manifest.xml";
/** The start of a paragraph, or any text between tags. */
const TEXT = /<(?:\w+:)?p(?=[ />])|>([^<\s][^<]*| [^<\s][^<]*)/g;

export function readOdt(bytes: Uint8Array): Promise<Attempt<Document>> {
  return readOffice(bytes, "ODT", readParts);
}

async function readParts(file: OfficeFile): Promise<Document> {
  if (file.has(MANIFEST) && (await file.source(MANIFEST)).includes("encryption-data"))
    throw new Refusal(LOCKED);
  const treeOf = textTrees(file, TEXT);
  const content = await treeOf("content.xml");
  const text = child(content, "body", "text");
  if (!text) throw new Error("The content is not a text.");
  const sheet = file.has("styles.xml") ? await treeOf("styles.xml") : undefined;
  // The body and the margins each have their own automatic styles, whose names may be the same.
  const stylesIn = (part: Element | undefined): Styles =>
    new Styles(child(sheet, "styles"), child(sheet, "master-styles"), child(part, "automatic-styles"));
  const ofMargins = stylesIn(sheet);
  const reading: Reading = { notes: [], pageStyles: new Set() };
  const body = blocksOf(inPageOrder(text), stylesIn(content), reading);

  const pages = new Set<Element>();
  for (const name of reading.pageStyles) {
    const page = name ? ofMargins.get("master-page", name) : child(sheet, "master-styles", "master-page");
    const next = page?.attributes["next-style-name"];
    if (page) pages.add(page);
    if (next) reading.pageStyles.add(next);
  }
  const margins = (kind: string): Element[][] =>
    [...pages]
      .flatMap(({ children }) =>
        children.filter(({ name, attributes }) => name.startsWith(kind) && attributes.display !== "false"),
      )
      .map((margin) => blocksOf(margin, ofMargins, reading));
  const [first] = pages;
  const pageColour = fillOf(ofMargins.properties("page-layout", first?.attributes["page-layout-name"]));
  return compose({
    headers: margins("header"),
    body,
    notes: reading.notes,
    footers: margins("footer"),
    pageColour,
  });
}

/** Frames that are fixed to a page are stored before the text, in any order. They are read as they were drawn. */
function inPageOrder(text: Element): Element {
  const page = ({ attributes }: Element): number => Number(attributes["anchor-page-number"]) || 0;
  const layer = ({ attributes }: Element): number => Number(attributes["z-index"]) || 0;
  const fixed = text.children.filter(page).sort((a, b) => page(a) - page(b) || layer(a) - layer(b));
  return { ...text, children: [...fixed, ...text.children.filter((each) => !page(each))] };
}
