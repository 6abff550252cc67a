import { keepPicture, pictureTypeOf } from "../../documents/picture.ts";
import { fitLines } from "../fit-lines.ts";
import type { Tool } from "../tool.ts";
import { bytesOf, textOf } from "./contents.ts";
import { planReading } from "./plan-reading.ts";
import { kindOf, permit, place, ROOT_SETTING, type Rooted } from "./reach.ts";

export const read: Tool<Rooted & { file_path: string; offset?: number; limit?: number }> = {
  name: "Read",
  description: "Read a file, with line numbers, or a picture. PDF and DOCX come as text.",
  input: {
    type: "object",
    properties: {
      file_path: { type: "string" },
      offset: { type: "integer", minimum: 0, description: "First line" },
      limit: { type: "integer", minimum: 1 },
    },
    required: ["file_path"],
    additionalProperties: false,
  },
  settings: ROOT_SETTING,
  effect: "none",
  isFree: true,
  plan: ({ file_path, root }, { policy }) => planReading("Read", place(policy, file_path, root), policy),
  async run({ file_path, offset, limit, root }, context) {
    const file = place(context.policy, file_path, root);
    await permit("Read", "read", file, context);
    if (kindOf(file) === "folder") throw new Error(`${file_path} is a folder. Use Glob to list its files.`);
    const bytes = bytesOf(file);
    const mediaType = pictureTypeOf(bytes);
    if (mediaType && context.blobs) {
      const kept = await keepPicture(bytes, mediaType, context.blobs);
      if (!kept.ok) throw new Error(`${file.relative} cannot be read. ${kept.problem}`);
      return { text: `[The picture ${file.relative}]`, failed: false, blobs: [kept.value] };
    }
    const { text, pages, gaps } = await textOf(file, bytes);
    if (text === "") return "[The file is empty.]";
    const lines = text.replace(/\n$/, "").split("\n");
    const first = offset || 1;
    if (first > lines.length) throw new Error(`${file_path} has only ${lines.length} lines.`);
    const numbered = lines.slice(first - 1, limit && first - 1 + limit).map((line, index) => {
      const page = pages.length > 1 ? pages.lastIndexOf(first + index) + 1 : 0;
      return `${page > 0 ? `[page ${page}]\n` : ""}${first + index}\t${line}`;
    });
    const shown = fitLines(
      numbered,
      context.room,
      (count) => `For the rest, read on with offset ${first + count}.`,
    );
    return [shown, ...gaps.map((gap) => `[${gap}]`)].join("\n");
  },
};
