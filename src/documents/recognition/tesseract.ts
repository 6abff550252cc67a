// The one place where Tesseract is loaded and called.
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { Refusal } from "../limits.ts";
import type { Raster, Rectangle } from "./raster.ts";

export interface Word extends Rectangle {
  text: string;
  /** From 0 to 1. */
  confidence: number;
  startsLine: boolean;
}

/** Tesseract's page segmentation modes. A `page` may have columns, and `rows` are read straight across. */
const MODES = { page: "3", rows: "6" };

export type Mode = keyof typeof MODES;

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

const engines = new Map<string, Engine>();

/** The words of an upright, grey picture. `data` is the path of a language's data. */
export async function readWords(
  { width, height, pixels }: Raster,
  data: string,
  mode: Mode,
): Promise<Word[]> {
  const engine = engines.get(data) ?? (await load(data));
  engines.set(data, engine);
  const colours = new Uint32Array(pixels.length);
  for (let at = 0; at < pixels.length; at++) colours[at] = (pixels[at] ?? 0) * 0x01010101;
  engine.loadImage({ width, height, data: new Uint8Array(colours.buffer) });
  // Loading a picture resets the mode.
  engine.setVariable("tessedit_pageseg_mode", MODES[mode]);
  return engine
    .getTextBoxes("word")
    .map(({ rect, flags, confidence, text }) => ({
      ...rect,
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
  return engine;
}
