// What a model is given, as a prompt, a message or a tool's result, is a list of parts. A part is plain JSON.

export type Part = TextPart | BlobPart;

export interface TextPart {
  type: "text";
  text: string;
  /** Other requests begin in the same way up to the end of this part, so a provider's cache can serve that much. */
  isShared?: true;
}

/** A picture. Its bytes stay in the store until a model that takes pictures is called. */
export interface BlobPart {
  type: "blob";
  hash: string;
  mediaType: string;
}

/** The journal keeps a text and its blobs apart, since rules, hooks and people look at the text alone. */
export function partsOf(text: string, blobs: BlobPart[] = []): Part[] {
  return [{ type: "text", text }, ...blobs];
}

export function textOfParts(parts: Part[]): string {
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}

export function blobsIn(parts: Part[]): BlobPart[] {
  return parts.filter((part) => part.type === "blob");
}
