// A .doc is a small file system, whose streams are chains of sectors.
import { buffer } from "node:stream/consumers";
import OleCompoundDoc from "word-extractor/lib/ole-compound-doc.js";

/** Returns a function that gives a stream, which is empty if the file lacks it. Throws if the file is damaged. */
export async function openContainer(file: Buffer): Promise<(name: string) => Promise<Buffer>> {
  // The library trusts the file. It would read a cut file as zeros, and follow a circular chain until memory ran out.
  const [sectorBits, shortSectorBits] = [file.readUInt16LE(30), file.readUInt16LE(32)];
  const sectors = Math.ceil(file.length / 2 ** sectorBits) - 1;
  const fits = [44, 72].every((countAt) => file.readUInt32LE(countAt) <= sectors);
  if (![9, 12].includes(sectorBits) || shortSectorBits !== 6 || !fits)
    throw new Error("The header is damaged.");

  class Checked extends OleCompoundDoc {
    protected override async _readSSAT(): Promise<void> {
      checkChains(this._SAT._table, sectors);
      await super._readSSAT();
      checkChains(this._SSAT._table, file.length / 2 ** shortSectorBits);
    }
  }
  const container = new Checked({
    read(into, at, length, from) {
      if (!(from < file.length)) throw new Error("A sector is missing.");
      file.copy(into, at, from, from + length);
      return Promise.resolve(into);
    },
  });
  await container.read();
  return (name) => buffer(container.stream(name));
}

/** `next` has the sector that follows each sector, or a negative number where a chain ends. */
function checkChains(next: number[], sectors: number): void {
  const reachedFrom = new Int32Array(next.length).fill(-1);
  for (let start = 0; start < next.length; start++) {
    let at = start;
    for (; reachedFrom[at] === -1; at = next[at] ?? -1) reachedFrom[at] = start;
    if (reachedFrom[at] === start || (next[start] ?? 0) >= sectors) throw new Error("A chain is broken.");
  }
}
