// The pictures that models take.
import type { Blobs } from "../store/blobs.ts";
import { type Attempt, failure, success } from "./document.ts";
import type { BlobPart } from "./parts.ts";

/** In base64 this is 5 MB, which is the lowest limit among the hosted providers. */
const MOST_BYTES = 3.75 * 1024 * 1024;

/** A provider refuses a picture whose stated type is wrong, so the bytes decide, and not the file's name. */
const SIGNATURES: [mediaType: string, opening: RegExp][] = [
  ["image/png", /^89504e470d0a1a0a/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^474946383[79]61/],
  ["image/webp", /^52494646.{8}57454250/],
];

export function pictureTypeOf(bytes: Buffer): string | undefined {
  const opening = bytes.toString("hex", 0, 12);
  return SIGNATURES.find(([, signature]) => signature.test(opening))?.[0];
}

/** Stores a picture for a model, unless it is too large for one. */
export async function keepPicture(
  bytes: Buffer,
  mediaType: string,
  blobs: Blobs,
): Promise<Attempt<BlobPart>> {
  if (bytes.length > MOST_BYTES)
    return failure("The picture is over the limit of 3.75 MB. Save a smaller copy.");
  return success({ type: "blob", hash: await blobs.put(bytes), mediaType });
}
