import type { Attempt, Document } from "../../document.ts";
import { type OfficeFile, readOffice, targetOf, textTrees } from "../office-zip.ts";
import { child, childrenOf, type Element, isOn } from "../xml.ts";
import { listCounter } from "./lists.ts";
import { Styles } from "./styles.ts";
import { paginate, type Reading, wordText } from "./text.ts";

export function readDocx(bytes: Uint8Array): Promise<Attempt<Document>> {
  return readOffice(bytes, "DOCX", readParts);
}

/** Headers come once, before the body; notes and footers once, after it. */
async function readParts(file: OfficeFile): Promise<Document> {
  const treeOf = textTrees(file);
  const main = targetOf(await file.relationships(""), "officeDocument") ?? "word/document.xml";
  const root = await treeOf(main);
  if (root.name !== "document") throw new Error("The main part is not a document.");
  const related = await file.relationships(main);
  const partOf = async (type: string): Promise<Element | undefined> => {
    const path = targetOf(related, type);
    return path === undefined ? undefined : treeOf(path);
  };

  const styles = new Styles(await partOf("styles"), child(root, "background"));
  const reading: Reading = {
    styles,
    nextInList: listCounter(await partOf("numbering"), styles),
    gaps: new Set(),
    notes: new Map(),
    shapeReach: 0,
  };
  const sections = sectionsOf(root);
  const hasEvenPages = isOn(child(await partOf("settings"), "evenAndOddHeaders"));

  async function margins(kind: "header" | "footer"): Promise<string[]> {
    const ids = sections.flatMap((section) =>
      childrenOf(section, `${kind}Reference`)
        // Word keeps the header of a first or an even page even when it is switched off.
        .filter(({ attributes: { type } }) =>
          type === "first" ? isOn(child(section, "titlePg")) : type !== "even" || hasEvenPages,
        )
        .map(({ attributes }) => attributes.id ?? ""),
    );
    const texts = new Set<string>();
    for (const path of new Set(ids.flatMap((id) => related.get(id)?.target ?? [])))
      texts.add(wordText(await treeOf(path), await file.relationships(path), reading));
    return [...texts];
  }

  /** Only a note to which the text refers is on the page. */
  async function notes(kind: "footnote" | "endnote"): Promise<string> {
    const links = await file.relationships(targetOf(related, `${kind}s`) ?? "");
    const texts = childrenOf(await partOf(`${kind}s`), kind).map((note) => {
      const mark = reading.notes.get(`${kind}Reference ${note.attributes.id}`);
      return mark ? `${mark}: ${wordText(note, links, reading).trim()}\n` : "";
    });
    return texts.join("");
  }

  const parts = [
    ...(await margins("header")),
    wordText(root, related, reading),
    await notes("footnote"),
    await notes("endnote"),
    ...(await margins("footer")),
  ];
  return paginate(parts, reading.gaps);
}

function sectionsOf(element: Element): Element[] {
  if (element.name === "sectPr") return [element];
  return element.name === "r" ? [] : element.children.flatMap(sectionsOf);
}
