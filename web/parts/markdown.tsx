// What a model wrote, set as Markdown. Elements are made from the parser's tokens, so no text is ever read as HTML.
import type { MarkdownIt, StateInline, Token } from "markdown-it";
import { type ComponentChild, h, type JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { LOOSE_LINK, quotedIn } from "../../src/documents/citation.ts";
import { Scroller } from "./basics.tsx";
import { Citation, Cited, type Cites } from "./source/citation.tsx";
import "../styles/markdown.css";

const HARMLESS_LINK = /^(https?:\/\/|mailto:)/i;

const LINK_HERE = new RegExp(LOOSE_LINK.source, "y");

type Open = ((cites: Cites) => void) | undefined;

let loaded: MarkdownIt | undefined;

async function loadParser(): Promise<MarkdownIt> {
  const { default: Parser } = await import("markdown-it");
  loaded = new Parser({ html: false, breaks: true });
  loaded.inline.ruler.before("link", "citation", readCitation);
  return loaded;
}

/** A citation is read as the `quotes` check reads it. Markdown's own rule would refuse a file's name with a space in it. */
function readCitation(state: StateInline, isTrial: boolean): boolean {
  LINK_HERE.lastIndex = state.pos;
  const [link = "", words = "", target = ""] = LINK_HERE.exec(state.src) ?? [];
  const quote = quotedIn(words);
  if (!quote || !target || HARMLESS_LINK.test(target) || state.pos + link.length > state.posMax) return false;
  if (!isTrial) Object.assign(state.push("citation", "", 0), { content: quote, info: target });
  state.pos += link.length;
  return true;
}

/** With `run`, which is the id of the run that wrote the text, a citation leads to its passage. */
export function Markdown({ text, run }: { text: string; run?: string }): JSX.Element {
  const [parser, setParser] = useState(() => loaded);
  useEffect(() => {
    // If the parser cannot be fetched, the text stays as it was written.
    if (!parser) loadParser().then(setParser, () => {});
  }, [parser]);
  const [cites, open] = useState<Cites>();
  const elements = useMemo(
    () => parser && elementsOf(parser.parse(text, {}), run ? open : undefined),
    [parser, text, run],
  );
  return (
    <>
      <div class="markdown">{elements ?? <p class="prose">{text}</p>}</div>
      {run && cites && <Cited run={run} {...cites} close={() => open(undefined)} />}
    </>
  );
}

/** The parser gives a flat list, in which an element is a token that opens it and one that closes it. */
function elementsOf(tokens: Token[], open: Open): ComponentChild[] {
  const outer: { opener: Token; siblings: ComponentChild[] }[] = [];
  let children: ComponentChild[] = [];
  for (const token of tokens) {
    if (token.nesting === 0) children.push(leaf(token, open));
    else if (token.nesting === 1) {
      outer.push({ opener: token, siblings: children });
      children = [];
    } else {
      const { opener, siblings } = outer.pop() as (typeof outer)[number];
      siblings.push(branch(opener, children));
      children = siblings;
    }
  }
  return children;
}

function leaf({ type, content, info, children }: Token, open: Open): ComponentChild {
  switch (type) {
    case "inline":
      return elementsOf(children ?? [], open);
    case "citation":
      return <Citation quote={content} target={info} open={open} />;
    case "image":
      return <span class="quiet">[picture{content && `: ${content}`}]</span>;
    case "code_inline":
      return <code>{content}</code>;
    case "code_block":
    case "fence":
      return <pre>{content}</pre>;
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    default:
      return content;
  }
}

function branch(opener: Token, children: ComponentChild[]): ComponentChild {
  const attribute = (name: string): string => String(opener.attrGet(name) ?? "");
  // The paragraphs of a tight list are hidden.
  if (opener.hidden) return children;
  switch (opener.type) {
    case "link_open":
      return <Link href={attribute("href")}>{children}</Link>;
    case "heading_open":
      // The page has its own headings of the first two levels.
      return h(`h${Math.min(6, Number(opener.tag.slice(1)) + 2)}`, null, children);
    case "ordered_list_open":
      return <ol start={Number(attribute("start") || 1)}>{children}</ol>;
    case "table_open":
      return (
        <Scroller label="Table" kind="table">
          <table>{children}</table>
        </Scroller>
      );
    case "th_open":
    case "td_open":
      return h(opener.tag, { class: attribute("style").replace("text-align:", "to-") }, children);
    default:
      return h(opener.tag, null, children);
  }
}

/** A link shows where it leads, since a model chose its words. Any other kind of address is left as text. */
function Link({ href, children }: { href: string; children: ComponentChild[] }): JSX.Element {
  if (!HARMLESS_LINK.test(href) || !URL.canParse(href)) return <span title={href}>{children}</span>;
  const { host, pathname } = new URL(href);
  const place = host || pathname;
  return (
    <>
      <a href={href} title={href} target="_blank" rel="noopener noreferrer">
        {children}
      </a>
      {children[0] !== href && children[0] !== place && <span class="quiet small"> ({place})</span>}
    </>
  );
}
