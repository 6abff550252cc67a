// The XML inside Office files, as a small tree. Names have no prefix, since prefixes are the writer's choice.
import { Parser } from "htmlparser2";
import { MAX_MARKUP_NESTING, Refusal, TOO_DEEP, tooManyElements } from "../limits.ts";

export interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  /** The text that stands directly in the element. */
  text: string;
  /** How much of its parent's `text` comes before it. */
  at: number;
}

export function element(
  name: string,
  attributes: Element["attributes"] = {},
  children: Element[] = [],
  text = "",
): Element {
  return { name, attributes, children, text, at: 0 };
}

/**
 * Returns the root. `take` sees each element as it ends, and one for which it returns true is not kept, so that
 * a long sheet is never held as a tree. Throws if the XML stops half way, which would be a silent cut.
 */
export function parseXml(xml: string, take?: (element: Element) => boolean): Element {
  const top = element("");
  const open: Element[] = [];
  let current = top;
  /** How many elements are held now, and how many were when each open one began. */
  let held = 0;
  const heldBefore: number[] = [];
  const parser = new Parser(
    {
      onopentagname(name) {
        heldBefore.push(held++);
        const excess = open.push(current) > MAX_MARKUP_NESTING ? TOO_DEEP : tooManyElements(held);
        if (excess) throw new Refusal(excess);
        current = { name: localName(name), attributes: {}, children: [], text: "", at: current.text.length };
      },
      onattribute(name, value) {
        // A slide has both an `id` and an `r:id`, in either order. The one with a prefix names a part, and wins.
        const key = localName(name);
        if (key !== name || current.attributes[key] === undefined) current.attributes[key] = value;
      },
      ontext(text) {
        current.text += text;
      },
      onclosetag() {
        const ended = current;
        current = open.pop() ?? top;
        const before = heldBefore.pop() ?? 0;
        if (take?.(ended)) held = before;
        else current.children.push(ended);
      },
    },
    { xmlMode: true },
  );
  parser.write(xml);
  const [root] = top.children;
  if (!root) throw new Error("The XML does not end.");
  return root;
}

function localName(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

/** The first child of the first name, then its first child of the second, and so on. */
export function child(parent: Element | undefined, ...path: string[]): Element | undefined {
  return path.reduce((found, name) => found?.children.find((each) => each.name === name), parent);
}

export function childrenOf(parent: Element | undefined, name: string): Element[] {
  return parent?.children.filter((each) => each.name === name) ?? [];
}

/** The first element of this name at any depth. */
export function descendant(parent: Element, name: string): Element | undefined {
  for (const each of parent.children) {
    const found = each.name === name ? each : descendant(each, name);
    if (found) return found;
  }
  return undefined;
}

/** Most settings are an element with a `val`. */
export function setting(parent: Element | undefined, ...path: string[]): string | undefined {
  return child(parent, ...path)?.attributes.val;
}

/** A switch, such as `<strike/>`, is on unless its `val` says otherwise. */
export function isOn(flag: Element | undefined): boolean {
  return flag !== undefined && !["0", "false", "off"].includes(flag.attributes.val ?? "");
}
