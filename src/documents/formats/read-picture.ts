import {
  type Attempt,
  type Document,
  failure,
  pagedDocument,
  type Recognition,
  scansOf,
  success,
} from "../document.ts";
import { WHEN_RECOGNISED } from "./notation.ts";

/** The text that is recognised in a scan or a photo. It may throw a `Refusal`, or the signal's reason. */
export async function readPicture(bytes: Uint8Array, recognition?: Recognition): Promise<Attempt<Document>> {
  if (!recognition) return failure(`The file is a picture, whose text is not read here. ${WHEN_RECOGNISED}`);
  const { openPicture } = await import("../recognition/pictures.ts");
  const { nothingRecognised, recognise } = await import("../recognition/recognise.ts");
  const pages = await recognise(await openPicture(bytes, recognition.signal), recognition);
  const recognised = pages.flatMap(({ text }, index) => (text ? index + 1 : []));
  if (recognised.length === 0) return failure(nothingRecognised(pages, recognition));
  const texts = pages.map(({ text }) => text);
  const gaps = pages.flatMap(({ gap }, index) => (gap ? `Page ${index + 1} ${gap}` : []));
  return success({ ...pagedDocument(texts, gaps), recognised, ...scansOf(pages.map(({ scan }) => scan)) });
}
