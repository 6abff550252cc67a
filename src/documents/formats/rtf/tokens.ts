import { TextDecoder } from "@exodus/bytes/encoding.js";
import { Tokenize } from "rtf-stream-parser";

/** A control word such as `\fs24`, a brace, or bytes of text, which have no `word`. */
export interface Token {
  word?: string;
  param?: number;
  data?: Buffer;
}

const CHUNK_BYTES = 4096;

class Tokenizer extends Tokenize {
  /** The library copies all the text before each line end again, which a picture's many lines would make slow. */
  feed(file: Buffer): void {
    for (let at = 0; at < file.length; at += CHUNK_BYTES) {
      this.__transform(file.subarray(at, at + CHUNK_BYTES), undefined);
      const isInText = this._mode === 0;
      if (isInText) this._flushToken();
    }
  }
}

/** Braces come as the words `OPEN` and `CLOSE`, which no control word of RTF has. */
export function eachToken(file: Buffer, take: (token: Token) => void): void {
  const tokenizer = new Tokenizer();
  tokenizer.push = (token: Token & { type: number }) => {
    if (token.type < 2) take({ word: token.type === 0 ? "OPEN" : "CLOSE" });
    else if (token.word === "'") take({ data: token.data });
    else take(token);
    return true;
  };
  tokenizer.feed(file);
}

/** The code page of each `\fcharset` that names one. A symbol font (2) has a sign for each byte. */
export const CODE_PAGES: Record<number, number> = {
  0: 1252,
  2: 0,
  77: 10000,
  128: 932,
  129: 949,
  134: 936,
  136: 950,
  161: 1253,
  162: 1254,
  163: 1258,
  177: 1255,
  178: 1256,
  186: 1257,
  204: 1251,
  222: 874,
  238: 1250,
};

const ENCODINGS: Record<number, string> = {
  866: "ibm866",
  932: "shift_jis",
  936: "gbk",
  949: "euc-kr",
  950: "big5",
  10000: "macintosh",
  65001: "utf-8",
};

export function decode(bytes: Buffer, codePage: number): string {
  if (codePage === 0) return bytes.toString("latin1");
  const isWindows = codePage === 874 || (codePage >= 1250 && codePage <= 1258);
  return new TextDecoder(ENCODINGS[codePage] ?? `windows-${isWindows ? codePage : 1252}`).decode(bytes);
}
