// Every source reads its files here, so a zip or a scan is the same item wherever it comes from.
import { type ReadFile, unpack } from "../documents/containers/unpack.ts";
import { failure, type Recognition } from "../documents/document.ts";
import { NOT_RECOGNISED } from "../documents/formats/notation.ts";
import { type ItemDocument, itemOfOne } from "../documents/item.ts";
import { isBinaryDocument, nameToReadAs, readDocument } from "../documents/read-document.ts";
import { readItem } from "../records/run-input.ts";
import type { Setup } from "../runtime/runtime.ts";
import { ownersOfBlob } from "../store/blobs.ts";
import { hashOf } from "../store/ids.ts";
import { findRun } from "../store/runs.ts";
import { severalItemsIn } from "./several-items.ts";
import type { Access } from "./source.ts";

/** A scan's text is looked for in at most this many of the runs that have had the same file. */
const OWNERS_ASKED = 5;

/** `run` is the run that is told how far the recognition of a scan has come. */
export function fileReader(setup: Setup, run: string, signal: AbortSignal): Access["read"] {
  const readerFor =
    (item: string): ReadFile =>
    async (file) => {
      const name = nameToReadAs(file);
      const earlier = isBinaryDocument(name) && (await recognisedEarlier(setup, file.bytes));
      if (earlier) return { content: earlier.content, languages: earlier.languages };
      const recognition = recognitionOf(
        setup,
        run,
        file.name === item ? item : `${file.name} of ${item}`,
        signal,
      );
      const content = await readDocument(name, file.bytes, { recognition, charset: file.charset });
      return content.ok && content.value.recognised?.length
        ? { content, languages: recognition.languages }
        : { content };
    };

  return async (subject, files) => {
    const problem = await severalItemsIn(subject, files);
    const unpacked = problem ? failure(problem) : await unpack(files, readerFor(subject.name));
    if (!unpacked.ok) return { item: itemOfOne(subject, unpacked) };
    const { documents, mail } = unpacked.value;
    const stored = documents.map(({ bytes, ...document }) => ({
      ...document,
      original: bytes && hashOf(bytes),
    }));
    return {
      item: { ...subject, documents: stored, mail },
      originals: documents.flatMap(({ bytes }) => (bytes ? [bytes] : [])),
    };
  };
}

export function recognitionOf(
  { today, folder, events }: Setup,
  run: string,
  file: string,
  signal: AbortSignal,
): Recognition {
  return {
    languages: today.languages,
    folder,
    signal,
    onProgress: (done, total) => events.tell({ type: "recognition", run, file, done, total }),
  };
}

/** The text is taken from the item that has it, and kept nowhere else, so `forget` leaves no copy behind. */
async function recognisedEarlier(
  { store, today }: Setup,
  bytes: Uint8Array,
): Promise<ItemDocument | undefined> {
  const [database, hash] = [(await store.openIfAny())?.database, hashOf(bytes)];
  if (!database) return undefined;
  for (const id of await ownersOfBlob(database, hash, OWNERS_ASKED)) {
    const run = await findRun(database, id);
    const document =
      run && (await readItem(database, run))?.documents.find(({ original }) => original === hash);
    const hasFailed =
      document?.content.ok && document.content.value.gaps.some((gap) => gap.includes(NOT_RECOGNISED));
    if (!hasFailed && document?.languages?.join() === today.languages.join()) return document;
  }
  return undefined;
}
