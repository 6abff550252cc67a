/** What a stage is shown for one of its `reads`. */
export interface Reading {
  kind: "output" | "file" | "diff" | "table";
  name: string;
  text: string;
  /** Only a table has this. It is shown as its file has it, or else as CSV. */
  table?: "as-written" | "as-csv";
}
