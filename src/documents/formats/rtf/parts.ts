import { MAX_MARKUP_NESTING, Refusal, TOO_DEEP, tooMuchText } from "../../limits.ts";
import { LINE_BREAK, type Look, PAGE_BREAK, type Parts } from "../docx/compose.ts";
import { limitPieces, Story } from "../docx/story.ts";
import { type Element, element } from "../xml.ts";
import { type Group, openGroup, type RtfFile } from "./groups.ts";
import { decode, eachToken } from "./tokens.ts";
import { CHARACTERS, lookChange, placingChange } from "./words.ts";

/** A longer run is split, so that text past the limit is noticed early. */
const LONGEST_RUN = 100_000;

/** Throws if the file stops half way, which would be a silent cut. */
export function rtfParts(bytes: Buffer): Parts {
  const parts: Parts = { headers: [], body: [], notes: [], footers: [] };
  const file: RtfFile = { parts, fonts: new Map(), colours: [], switches: new Set() };
  const body = new Story();
  const outer: Group[] = [];
  let group: Group = { flow: { story: body, cells: [] }, look: {}, placing: { depth: 0 }, standIns: 1 };
  let [codePage, usualFont, toSkip, characters, pieces] = [1252, 0, 0, 0, 0];
  let [isOptional, hasEnded] = [false, false];
  /** Bytes wait here, since a character can have several. Then text waits, so that a word stays in one run. */
  let [undecoded, text]: [Buffer[], string] = [[], ""];
  /** A section says whether it starts a page only after the section before it has ended. */
  let sectionBreak = element("section");

  const font = () => file.fonts.get(group.font ?? usualFont);
  const look = (): Look => ({ ...group.look, font: font()?.name });

  function count(length: number): void {
    characters += length;
    limitPieces(++pieces);
    const excess = tooMuchText(characters);
    if (excess) throw new Refusal(excess);
  }

  function write(more: string): void {
    if (undecoded.length > 0) text += decode(Buffer.concat(undecoded), font()?.codePage ?? codePage);
    undecoded = [];
    text += more;
  }

  function flush(): void {
    write("");
    if (text === "") return;
    if (group.onText) group.onText(text, look());
    else if (group.onText !== null) add(text.replace(/(?![\t\x80-\x9f])\p{Cc}/gu, ""));
    text = "";
  }

  function add(content: string | Element): void {
    count(typeof content === "string" ? content.length : 1);
    group.flow.story.add(look(), content);
  }

  function endParagraph(depth = group.placing.depth): void {
    const { flow, placing } = group;
    count(1);
    flow.story.endParagraph({ ...placing, label: flow.label, runsOn: group.look.isDeleted }, depth);
    flow.label = undefined;
  }

  function structure(word: string, value: number): void {
    const { flow } = group;
    const depth = word.startsWith("nest") ? Math.max(group.placing.depth, 2) : 1;
    switch (word) {
      case "par":
      case "\n":
      case "\r":
        if (group.onText === undefined) endParagraph();
        return;
      case "cell":
      case "nestcell":
        endParagraph(depth);
        flow.story.endCell(depth);
        return;
      case "row":
      case "nestrow":
        flow.story.endRow(depth, flow.cells);
        return;
      case "trowd":
        flow.cells = [];
        return;
      case "clcbpat":
        flow.cellFill = file.colours[value];
        return;
      case "cellx":
        count(0);
        flow.cells.push({ edge: value, fill: flow.cellFill });
        flow.cellFill = undefined;
        return;
      case "sect":
        if (flow.story.isMidParagraph) endParagraph();
        sectionBreak = element("section", {}, [PAGE_BREAK]);
        flow.story.addBlock(sectionBreak);
        return;
      case "sbknone":
      case "sbkcol":
        sectionBreak.children = [];
        return;
      default:
        setting(word, value);
    }
  }

  function setting(word: string, value: number): void {
    if (word === "plain") Object.assign(group, { look: {}, font: undefined });
    else if (word === "pard") group.placing = { depth: 0 };
    else if (word === "f") group.font = value;
    else if (word === "deff") usualFont = value;
    else if (word === "uc") group.standIns = value;
    else if (word === "ansicpg") codePage = value || codePage;
    else if (word === "mac") codePage = 10000;
    else if (word === "sectd") file.switches.delete("titlepg");
    else if (word === "titlepg" || word === "facingp") file.switches.add(word);
    const colour = file.colours[value];
    const [ofLook, ofPlacing] = [
      lookChange(word, value, colour),
      placingChange(word, value, colour, group.placing),
    ];
    if (ofLook) group.look = { ...group.look, ...ofLook };
    if (ofPlacing) group.placing = { ...group.placing, ...ofPlacing };
    group.onWord?.(word, value);
  }

  function brace(opens: boolean): void {
    flush();
    toSkip = 0;
    if (opens) {
      if (outer.push(group) > MAX_MARKUP_NESTING) throw new Refusal(TOO_DEEP);
      group = { ...group, onClose: undefined };
      return;
    }
    if (group.onClose) count(0);
    group.onClose?.();
    hasEnded = outer.length === 1;
    if (hasEnded) parts.body = body.end({ ...group.placing, label: group.flow.label });
    group = outer.pop() ?? group;
  }

  eachToken(bytes, ({ word, param = 1, data }) => {
    if (hasEnded || (outer.length === 0 && word !== "OPEN")) return;
    if (word === "OPEN" || word === "CLOSE") return brace(word === "OPEN");
    if (group.isSkipped) return;
    if (undecoded.length + text.length > LONGEST_RUN) flush();
    if (word === undefined) {
      if (data && group.onText !== null && data.length > toSkip) undecoded.push(data.subarray(toSkip));
      toSkip = Math.max(toSkip - (data?.length ?? 0), 0);
      return;
    }
    const character = word === "u" ? unicode(param) : CHARACTERS.get(word);
    const isStandIn = toSkip > 0 && word !== "u" && character !== undefined;
    toSkip = word === "u" ? group.standIns : isStandIn ? toSkip - 1 : 0;
    if (isStandIn) return;
    if (typeof character === "string") return write(character);
    flush();
    if (character) add(character);
    else if (word !== "*" && !openGroup(word, group, file)) {
      if (isOptional) group.isSkipped = true;
      else structure(word, param);
    }
    isOptional = word === "*";
  });
  if (!hasEnded) throw new Error("The RTF does not end.");
  return parts;
}

/** Apple's programs write a line break as the line separator of Unicode. */
function unicode(code: number): string | Element {
  return code === 0x2028 ? LINE_BREAK : String.fromCharCode(code);
}
