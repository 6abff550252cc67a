import { fileReader } from "../../src/items/read-files.ts";

const setup = {
  folder: ".",
  events: { tell() {} },
  today: { languages: ["eng"] },
  store: { openIfAny() {} },
};

/** Reads an item's files as a run does, with no harness and no store. */
export const read = fileReader(setup, "", new AbortController().signal);
