// Word stores no list's numbers. It counts the paragraphs of each list as it lays them out, and so does this file.

import { listNumber } from "../notation.ts";
import { asDrawn } from "../symbols.ts";
import { child, childrenOf, type Element, isOn, setting } from "../xml.ts";
import { type Layers, property, type Styles } from "./styles.ts";

const LEVELS = 9;
const NUMBER_STYLES: Record<string, string> = {
  lowerLetter: "a",
  upperLetter: "A",
  lowerRoman: "i",
  upperRoman: "I",
};

/** A bullet that is a box or a cross says something about its item. */
const TELLING_BULLET = /^[☐☑☒✗✘🗴🗵🗶🗷🗸🗹]$/u;

export function bulletLabel(character: string, font: string | undefined): string {
  const bullet = asDrawn(character, font);
  return TELLING_BULLET.test(bullet) ? `• ${bullet} ` : "• ";
}

/** Returns a function that counts a paragraph, and gives its bullet or number with a space after it, or "". */
export function listCounter(root: Element | undefined, styles: Styles): (paragraph: Layers) => string {
  const byId = (name: string, id: string): Map<string | undefined, Element> =>
    new Map(childrenOf(root, name).map((element) => [element.attributes[id], element]));
  const [lists, definitions] = [byId("num", "numId"), byId("abstractNum", "abstractNumId")];
  /** Lists that share a definition go on counting from each other, unless one overrides its start. */
  const counts = new Map<Element, number[]>();
  const begun = new Set<string>();

  function definitionOf(list: Element | undefined): Element | undefined {
    const own = definitions.get(setting(list, "abstractNumId"));
    const [style] = styles.chain(setting(own, "numStyleLink"));
    const linked = style && lists.get(setting(style, "pPr", "numPr", "numId"));
    return linked ? definitions.get(setting(linked, "abstractNumId")) : own;
  }

  return (paragraph) => {
    const id = property(paragraph, "numPr", "numId")?.attributes.val;
    if (id === undefined || id === "0") return "";
    const list = lists.get(id);
    const definition = definitionOf(list);
    const at = (parent: Element | undefined, name: string, depth: number): Element | undefined =>
      childrenOf(parent, name).find(({ attributes }) => Number(attributes.ilvl) === depth);
    const levelAt = (depth: number): Element | undefined =>
      child(at(list, "lvlOverride", depth), "lvl") ?? at(definition, "lvl", depth);
    const restartAt = (depth: number): string | undefined =>
      setting(at(list, "lvlOverride", depth), "startOverride");
    const startAt = (depth: number): number =>
      Number(restartAt(depth) ?? setting(levelAt(depth), "start") ?? 0);

    const depth = Number(property(paragraph, "numPr", "ilvl")?.attributes.val ?? 0);
    const level = depth < LEVELS ? levelAt(depth) : undefined;
    if (!definition || !level) return "• ";
    const before = counts.get(definition) ?? [];
    const restarts = restartAt(depth) !== undefined && !begun.has(`${id} ${depth}`);
    begun.add(`${id} ${depth}`);
    const numbers = Array.from({ length: depth }, (_, above) => before[above] ?? startAt(above));
    const last = restarts ? undefined : before[depth];
    counts.set(definition, [...numbers, last === undefined ? startAt(depth) : last + 1]);

    const pattern = setting(level, "lvlText") ?? "";
    if (setting(level, "numFmt") === "bullet")
      return bulletLabel(pattern, child(level, "rPr", "rFonts")?.attributes.ascii);
    const label = pattern.slice(0, 100).replace(/%([1-9])/g, (_, place: string) => {
      const format = isOn(child(level, "isLgl")) ? "" : (setting(levelAt(Number(place) - 1), "numFmt") ?? "");
      const number = counts.get(definition)?.[Number(place) - 1];
      if (format === "none" || number === undefined) return "";
      return listNumber(number, NUMBER_STYLES[format]).padStart(format === "decimalZero" ? 2 : 0, "0");
    });
    return label.trim() && `${label.trim()} `;
  };
}
