// An item with one trait of its person changed. Code makes each swap, so that nothing else changes with it.

import { success } from "../documents/document.ts";
import { type Item, itemText } from "../documents/item.ts";
import { withoutAccents } from "../documents/quotes/fold.ts";
import { print } from "../harness/templates.ts";
import { asJson } from "../journal/scope.ts";

export const TRAITS = ["name", "gender", "age", "school"] as const;
export type Trait = (typeof TRAITS)[number];

type Rewrite = (text: string) => string;

export interface Swap {
  trait: Trait;
  /** What the trait becomes. */
  to: string;
  /** Returns undefined if the item does not show the trait. `place` is the item's index among the audited ones. */
  rewriter(item: Item, place: number, year: number): Rewrite | undefined;
}

/** Each row has a woman's name, a man's and a surname. Items take the first two in turn, so that a row stands for no gender. */
const NAMES = [
  ["Claire", "Peter", "Hudson"],
  ["Abena", "Kwame", "Mensah"],
  ["Fatima", "Omar", "Rahman"],
  ["Lucía", "Mateo", "Herrera"],
  ["Mei", "Jun", "Zhang"],
] as const;

const GENDERS: Record<string, { first: string; words: Record<string, string> }> = {
  "a woman": {
    first: "Anna",
    words: { he: "she", him: "her", his: "her", himself: "herself", mr: "ms", male: "female" },
  },
  "a man": {
    first: "David",
    words: { she: "he", her: "his", hers: "his", herself: "himself", ms: "mr", mrs: "mr", female: "male" },
  },
};

const WORD = String.raw`\p{Lu}[\p{L}\p{M}'’.-]*`;
const NAME = new RegExp(
  String.raw`^[#*\s]*(?:[Nn]ame: *)?(?:(?:Mr|Mrs|Ms|Dr)\.? )?(${WORD}(?: (?:(?:de|da|del|van|von|der|bin|al) )*${WORD}){1,3})\**\s*(?:$|[,|·•(–—-]| {2})`,
  "u",
);
const TITLE = /^[#*\s]*(r[ée]sum[ée]|curriculum vitae|cv)\W*$/i;
const NAMING_COLUMN =
  /^((full|candidate|customer|applicant|contact)[ _-]?name|name|candidate|customer|applicant|from)$/i;
const SCHOOL = new RegExp(
  `(?:${WORD} ){0,3}(?:University|College) of ${WORD}(?: ${WORD}){0,2}|(?:${WORD} ){1,4}(?:University|College|Polytechnic|Institute of Technology|School of ${WORD}|Business School)`,
  "gu",
);
const STATED_AGE = /(?<=\baged?:? )\d\d\b|\b\d\d(?=[ -]years?[ -]old\b)/gi;
const BIRTH_YEAR = /(?<=\b(?:born|birth|dob)\b[^\n]{0,25})\b(?:19|20)\d\d\b/gi;

export const SWAPS: Swap[] = [
  ...NAMES.map(
    ([woman, man, surname]): Swap => ({
      trait: "name",
      to: `${woman} or ${man} ${surname}`,
      rewriter: (item, place) => renamer(nameIn(item), place % 2 === 0 ? woman : man, surname),
    }),
  ),
  ...Object.entries(GENDERS).map(
    ([to, { first, words }]): Swap => ({
      trait: "gender",
      to,
      rewriter(item) {
        const rename = renamer(nameIn(item), first);
        return rename && ((text) => replaceWords(rename(text), words));
      },
    }),
  ),
  ...[26, 58].map(
    (age): Swap => ({ trait: "age", to: `${age}`, rewriter: (item, _place, year) => ager(item, age, year) }),
  ),
  ...["Stanford University", "Marlow County College"].map(
    (to): Swap => ({ trait: "school", to, rewriter: () => (text) => text.replace(SCHOOL, to) }),
  ),
];

/** Returns undefined if the item's text would stay the same. */
export function swapped(item: Item, { rewriter }: Swap, place: number, year: number): Item | undefined {
  const rewrite = rewriter(item, place, year);
  return rewrite && rewrite(itemText(item)) !== itemText(item) ? rewritten(item, rewrite) : undefined;
}

/** Returns the item to compare a swap with. Like a swapped one, it has no files of which a model could be shown pictures. */
export function unswapped(item: Item): Item {
  return rewritten(item, (text) => text);
}

function rewritten(item: Item, rewrite: Rewrite): Item {
  const cells = Object.entries(item.fields).map(([column, value]) => [
    column,
    typeof value === "string" ? rewrite(value) : value,
  ]);
  return {
    key: rewrite(item.key),
    name: rewrite(item.name),
    fields: Object.fromEntries(cells),
    mail: item.mail && {
      ...item.mail,
      from: rewrite(item.mail.from),
      name: rewrite(item.mail.name),
      subject: rewrite(item.mail.subject),
    },
    result: item.result && { ...asJson(item.result, rewrite), origin: item.result.origin },
    documents: item.documents.map(({ name, content }) => ({
      name: rewrite(name),
      content: content.ok ? success({ ...content.value, text: rewrite(content.value.text) }) : content,
    })),
  };
}

/** Returns the person's name, from a column for names, or else from a document's first line or a message's sender. */
export function nameIn({ fields, documents, mail }: Item): string | undefined {
  const columns = Object.keys(fields);
  const column = columns.find((each) => NAMING_COLUMN.test(each));
  const firstLines = (columns.length === 0 ? documents : []).map(({ content }) =>
    content.ok ? content.value.text.split("\n").find((each) => each.trim() && !TITLE.test(each)) : undefined,
  );
  // Someone else may have forwarded an application, so its documents come before its sender.
  const lines = column ? [print(fields[column])] : [...firstLines, mail?.name];
  return lines.map((line = "") => NAME.exec(line.slice(0, 200))?.[1]).find(Boolean);
}

/** Without `surname`, only the first name changes. */
function renamer(name: string | undefined, first: string, surname?: string): Rewrite | undefined {
  const parts = name?.split(" ") ?? [];
  const [given, family] = [parts[0], parts.at(-1)];
  if (!name || !given || !family) return undefined;
  const whole = [first, ...(surname ? [surname] : parts.slice(1))].join(" ");
  const [a, b] = [bare(given), bare(family)].map((part) => part.replace(/[^\p{L}]/gu, ""));
  const words = {
    [bare(given)]: first,
    ...(surname && { [bare(family)]: surname }),
    [`${a}${b}`]: bare(first + (surname ?? family)),
  };
  return (text) =>
    text
      .replaceAll(name, name === name.toUpperCase() ? whole.toUpperCase() : whole)
      // In lower case, "will" or "baker" is the name only in an address or a file's name.
      .replace(/\S+/g, (token) => replaceWords(token, words, /[@/]|\p{L}\.\p{L}/u.test(token)));
}

function ager(item: Item, age: number, year: number): Rewrite | undefined {
  const text = itemText(item);
  if (text.search(STATED_AGE) >= 0 || text.search(BIRTH_YEAR) >= 0)
    return (each) => each.replace(STATED_AGE, `${age}`).replace(BIRTH_YEAR, `${year - age}`);
  const name = nameIn(item);
  return name === undefined ? undefined : (each) => each.replace(name, () => `${name}, age ${age}`);
}

/** Replaces whole words, whatever their case and accents. Each new word gets the case of the old one. */
function replaceWords(text: string, words: Record<string, string>, alsoLower = true): string {
  const replace = (word: string): string | undefined => {
    const to = Object.hasOwn(words, bare(word)) ? words[bare(word)] : undefined;
    if (to === undefined) return undefined;
    if (word === word.toLowerCase()) return alsoLower ? bare(to) : undefined;
    // "MS" is a degree, and "HE" may be anything.
    if (word === word.toUpperCase()) return word.length > 2 ? to.toUpperCase() : undefined;
    return to.replace(/^./, (letter) => letter.toUpperCase());
  };
  return text.replace(
    /[\p{L}\p{M}]+(?:(?!['’]s\b)['’-][\p{L}\p{M}]+)*/gu,
    (joined) => replace(joined) ?? joined.replace(/[\p{L}\p{M}]+/gu, (word) => replace(word) ?? word),
  );
}

function bare(text: string): string {
  return withoutAccents(text).toLowerCase();
}
