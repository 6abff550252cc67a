// The one place where Tesseract is loaded and called.
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { Refusal } from "../limits.ts";
import { blocksOf } from "./blocks.ts";
import type { Raster, Rectangle } from "./raster.ts";
import { withoutRules } from "./rules.ts";

export interface Word extends Rectangle {
  text: string;
  /** From 0 to 1. */
  confidence: number;
  startsLine: boolean;
}

/** A `page` may have columns, and `rows` are read straight across. */
export type Mode = "page" | "rows";

/** The part of tesseract-wasm that is used. */
interface Engine {
  loadModel(model: Uint8Array): void;
  loadImage(image: { width: number; height: number; data: Uint8Array }): void;
  setVariable(name: string, value: string): void;
  getTextBoxes(unit: "word"): { rect: Rectangle; flags: number; confidence: number; text: string }[];
}

interface Library {
  supportsFastBuild(): boolean;
  createOCREngine(options: { wasmBinary: Uint8Array }): Promise<Engine>;
}

const START_OF_LINE = 1;
const SINGLE_BLOCK = "6";
/** Tesseract misreads letters at the very edge of a picture. */
const MARGIN = 12;

const engines = new Map<string, Engine>();

/** The words of an upright, grey picture. `data` is the path of a language's data, and `letter` a letter's usual height. */
export async function readWords(
  picture: Raster & { letter: number },
  data: string,
  mode: Mode,
): Promise<Word[]> {
  const engine = engines.get(data) ?? (await load(data));
  engines.set(data, engine);
  const page = withoutRules(picture, picture.letter);
  const whole = { left: 0, top: 0, right: page.width, bottom: page.height };
  return (mode === "rows" ? [whole] : blocksOf(page, picture.letter)).flatMap((block) =>
    readBlock(engine, page, block),
  );
}

function readBlock(engine: Engine, page: Raster, { left, top, right, bottom }: Rectangle): Word[] {
  const [width, height] = [right - left + 2 * MARGIN, bottom - top + 2 * MARGIN];
  const [dx, dy] = [left - MARGIN, top - MARGIN];
  const colours = new Uint32Array(width * height).fill(0xffffffff);
  for (let y = top; y < bottom; y++)
    for (let x = left; x < right; x++)
      colours[(y - dy) * width + x - dx] = (page.pixels[y * page.width + x] ?? 0) * 0x01010101;
  engine.loadImage({ width, height, data: new Uint8Array(colours.buffer) });
  // Loading a picture resets the mode.
  engine.setVariable("tessedit_pageseg_mode", SINGLE_BLOCK);
  return engine
    .getTextBoxes("word")
    .map(({ rect, flags, confidence, text }) => ({
      left: rect.left + dx,
      top: rect.top + dy,
      right: rect.right + dx,
      bottom: rect.bottom + dy,
      text: text.trim(),
      confidence,
      startsLine: (flags & START_OF_LINE) > 0,
    }))
    .filter(({ text }) => text !== "");
}

async function load(data: string): Promise<Engine> {
  // @ts-expect-error The package does not export its types.
  const library: Library = await import("tesseract-wasm");
  const folder = dirname(createRequire(import.meta.url).resolve("tesseract-wasm"));
  const file = library.supportsFastBuild() ? "tesseract-core.wasm" : "tesseract-core-fallback.wasm";
  const engine = await library.createOCREngine({ wasmBinary: await readFile(join(folder, file)) });
  try {
    engine.loadModel(gunzipSync(await readFile(data)));
  } catch {
    throw new Refusal(
      `The data for recognising scans is damaged. Install the package that has ${data} again.`,
    );
  }
  // Tesseract would read each doubtful line again as light on dark, but `withoutPanels` has already inverted such text.
  engine.setVariable("tessedit_do_invert", "0");
  return engine;
}
