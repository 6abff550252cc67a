declare module "word-extractor/lib/ole-compound-doc.js" {
  import type { Readable } from "node:stream";

  export default class OleCompoundDoc {
    constructor(reader: { read(into: Buffer, at: number, length: number, from: number): Promise<Buffer> });
    read(): Promise<this>;
    stream(name: string): Readable;
    protected _SAT: { _table: number[] };
    protected _SSAT: { _table: number[] };
    protected _readSSAT(): Promise<void>;
  }
}
