// A citation is written ["the exact words"](study.pdf). The check and the console both read it with these.

/** A link, as loosely as models write one: its target may have spaces in it. The groups are its words and its target. */
export const LOOSE_LINK =
  /\[((?:[^[\]]|\[[^[\]]*\])*)\]\s?\(\s{0,20}<?((?:[^()\n]|\([^()\n]*\))*?)>?\s{0,20}\)/g;

/** What a link's words quote, or undefined if they do not stand in quote marks. */
export function quotedIn(words: string): string | undefined {
  return /^[\s*_]*["“„«'‘](.*)["”“»'’][\s*_.,]*$/s.exec(words)?.[1];
}

/** The name of the file that a citation's target stands for. */
export function citedName(target: string): string {
  return target.replace(/#.*$/, "").replace(/(%[\da-f]{2})+/gi, (codes) => {
    const bytes = Uint8Array.from(codes.slice(1).split("%"), (code) => Number.parseInt(code, 16));
    return new TextDecoder().decode(bytes);
  });
}
