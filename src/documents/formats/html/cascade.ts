// The CSS that applies to each element on a wide screen. Only the page's own styles are known.
import { compile } from "css-select";
import type { Element } from "domhandler";
import postcss, { type AtRule, type Container, type Root } from "postcss";

/** Values by property, in lower case. */
export type Style = Map<string, string>;

interface Rule {
  matches(element: Element): boolean;
  /** Of two rules that set one property, the one with the higher weight wins. */
  weight: number;
  declarations: Declaration[];
}

type Declaration = [property: string, value: string, isImportant: boolean];

const MATTERS =
  /^(display|visibility|opacity|color|-webkit-text-fill-color|background(-color|-image)?|font(-size)?|text-decoration(-line)?|text-indent|position|left|top|margin-(left|top)|overflow|(max-)?(height|width)|clip(-path)?|transform|white-space)$/;
const [INLINE, IMPORTANT] = [1e9, 1e10];

/** Returns a function that gives an element's style, from `sheets` and its own `style` attribute. */
export function cascade(sheets: string[]): (element: Element) => Style {
  // Each rule is filed under one name that its element must have, so that it is not tried on every element.
  const rules = new Map<string, Rule[]>();
  let order = 0;
  for (const sheet of sheets) {
    parseCss(sheet)?.walkRules((rule) => {
      const declarations = declarationsOf(rule);
      if (declarations.length === 0 || !appliesOnScreen(rule.parent as Container)) return;
      for (const selector of rule.selectors) {
        const matches = matcherOf(selector);
        const name = nameIn(selector);
        if (!matches) continue;
        if (!rules.has(name)) rules.set(name, []);
        rules.get(name)?.push({ matches, declarations, weight: specificity(selector) + order++ / 1e7 });
      }
    });
  }
  return (element) => {
    const { id, class: classes = "", style = "" } = element.attribs;
    const own = ["", element.name, `#${id}`, ...classes.split(/\s+/).map((name) => `.${name}`)];
    const applying = own.flatMap((name) => rules.get(name) ?? []).filter(({ matches }) => matches(element));
    const inline = style
      .split(/;(?!base64)/)
      .flatMap((each) => declarationsOf(each ? parseCss(each) : undefined));
    const weighed = [...applying, { weight: INLINE, declarations: inline }].flatMap(
      ({ weight, declarations }) =>
        declarations.map(([name, value, isImportant]) => ({
          name,
          value,
          weight: weight + (isImportant ? IMPORTANT : 0),
        })),
    );
    return new Map(weighed.sort((a, b) => a.weight - b.weight).map(({ name, value }) => [name, value]));
  };
}

/** A browser also passes over CSS that it cannot parse. */
function parseCss(css: string): Root | undefined {
  try {
    // Word and mail programs wrap a sheet in an HTML comment. A source map, which would be a file, is not followed.
    return postcss.parse(css.replace(/<!--|-->/g, ""), { map: false });
  } catch {
    return undefined;
  }
}

function declarationsOf(block: Container | undefined): Declaration[] {
  return (block?.nodes ?? []).flatMap((node): Declaration[] =>
    node.type === "decl" && MATTERS.test(node.prop.toLowerCase())
      ? [
          [
            node.prop.toLowerCase().replace("-webkit-text-fill-", ""),
            node.value.toLowerCase(),
            !!node.important,
          ],
        ]
      : [],
  );
}

function appliesOnScreen(parent: Container): boolean {
  if (parent.type !== "atrule") return parent.type === "root";
  const { name, params } = parent as AtRule;
  const applies = name === "media" ? isForScreen(params) : name === "layer" || name === "supports";
  return applies && appliesOnScreen(parent.parent as Container);
}

export function isForScreen(media: string): boolean {
  return media.split(",").some((query) => !/print|speech|max-|prefers-|forced-|portrait|not /i.test(query));
}

/** Undefined for a selector that picks no element, such as `::before`. */
function matcherOf(selector: string): Rule["matches"] | undefined {
  try {
    return compile(selector);
  } catch {
    return undefined;
  }
}

/** An id, a class or a tag that the last part of a selector asks for, or else "". */
function nameIn(selector: string): string {
  if (selector.includes("\\")) return "";
  const last =
    selector
      .replace(/\([^()]*\)|\[[^[\]]*\]/g, "")
      .split(/[\s>+~]/)
      .at(-1) ?? "";
  return /[()]/.test(last)
    ? ""
    : (/[#.][^#.:]+/.exec(last)?.[0] ?? /^[\w-]*/.exec(last)?.[0].toLowerCase() ?? "");
}

function specificity(selector: string): number {
  const count = (pattern: RegExp): number => selector.match(pattern)?.length ?? 0;
  return count(/#/g) * 1e4 + count(/[.[:]/g) * 100 + count(/(^|[\s>+~])[a-z]/gi);
}
