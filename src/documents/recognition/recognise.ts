// Recognises the scanned pages of one file, and puts into words what went wrong.
import type { Recognition } from "../document.ts";
import { NOT_RECOGNISED } from "../formats/notation.ts";
import { Refusal } from "../limits.ts";
import { languageData } from "./languages.ts";
import type { Drawing } from "./pictures.ts";
import { type RecognisedPage, recognisePage } from "./recognise-page.ts";
import { inTurn, THREADS, ThreadFailure } from "./threads.ts";

export interface ScannedPage extends Pick<RecognisedPage, "scan"> {
  /** It is empty if nothing could be read. */
  text: string;
  /** What is wrong with the page, in words that follow "Page 3". */
  gap?: string;
}

const GAPS: Record<RecognisedPage["outcome"], string | undefined> = {
  clear: undefined,
  unclear: "is an unclear picture, so some of its words are missing or misread.",
  illegible: "is a picture in which no text can be made out.",
  blank: "is blank, or is a picture with no words.",
};

/** The result has an entry for each page. It throws a `Refusal` if the file cannot be read, or the signal's reason. */
export async function recognise(pages: Drawing[], recognition: Recognition): Promise<ScannedPage[]> {
  const { signal, onProgress } = recognition;
  const languages = recognition.languages.map((code) => {
    const data = languageData(code, recognition.folder);
    if (!data.ok) throw new Refusal(data.problem);
    return { code, data: data.value };
  });
  const results: ScannedPage[] = [];
  const pending = [...pages.entries()];
  let done = 0;
  onProgress(done, pages.length);

  // A file asks for its next page only when one is done, so other files get their turns in between.
  async function takeTurns(): Promise<void> {
    for (let next = pending.shift(); next; next = pending.shift()) {
      const [index, draw] = next;
      try {
        const { outcome, ...page } = await inTurn(signal, (thread) => recognisePage(draw, languages, thread));
        results[index] = { ...page, gap: GAPS[outcome] };
      } catch (error) {
        if (!(error instanceof ThreadFailure)) {
          pending.length = 0;
          throw error;
        }
        results[index] = { text: "", gap: `${NOT_RECOGNISED} ${error.message.replace(/\.?$/, ".")}` };
      }
      onProgress(++done, pages.length);
    }
  }

  const ends = await Promise.allSettled(Array.from({ length: THREADS }, takeTurns));
  signal.throwIfAborted();
  for (const end of ends) if (end.status === "rejected") throw end.reason;
  return results;
}

/** Why a file is refused when none of these, its scanned pages, has any text. */
export function nothingRecognised(pages: ScannedPage[], { languages }: Recognition): string {
  const gaps = [...new Set(pages.map(({ gap }) => gap))];
  const subject = pages.length === 1 ? "Its page" : gaps.length === 1 ? "Each page" : "A page";
  const language = gaps.includes(GAPS.illegible)
    ? ` If its language is not ${languages.join(" or ")}, add that to "languages" in HARNESS.md.`
    : "";
  return `No text was recognised in the scan or photo. ${gaps.map((gap) => `${subject} ${gap}`).join(" ")} Ask for the original, or for a sharper copy.${language}`;
}
