import { itemOfOne } from "../documents/item.ts";
import { readDocument } from "../documents/read-document.ts";
import type { Setup } from "../runtime/runtime.ts";
import { hashOf } from "../store/ids.ts";
import type { Access } from "./source.ts";

export function fileReader(_setup: Setup, _run: string, _signal: AbortSignal): Access["read"] {
  return async (subject, [file]) => {
    if (!file) throw new Error("An item needs a file.");
    const { name, bytes } = file;
    if (!bytes.ok) return { item: itemOfOne(subject, bytes) };
    const content = await readDocument(name, bytes.value);
    // Empty files are all alike, so a blob that they shared would make `forget` take them for one item.
    if (bytes.value.length === 0) return { item: itemOfOne(subject, content) };
    return { item: itemOfOne(subject, content, hashOf(bytes.value)), originals: [bytes.value] };
  };
}
