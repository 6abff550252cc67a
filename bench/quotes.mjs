// node bench/quotes.mjs PDF…
// Quotes each line of each PDF, as it stands and then with one figure altered. It needs Poppler.
import { readFileSync } from "node:fs";
import { linesOf, quoteFinder, read } from "./scans/reader.mjs";

function alterationsOf(line) {
  return [...line.matchAll(/\d+/g)].flatMap(({ 0: figure, index }) =>
    [`${Number(figure) + 1}`, `${figure}0`, `1${figure}`, figure.slice(1), figure.slice(0, -1)]
      .filter(Boolean)
      .map((other) => line.slice(0, index) + other + line.slice(index + figure.length)),
  );
}

const counts = { lines: 0, accepted: 0, altered: 0, "altered and accepted": 0 };
for (const file of process.argv.slice(2)) {
  const find = quoteFinder((await read(file, readFileSync(file))).value);
  const lines = linesOf(file);
  for (const line of lines) {
    const found = find(line);
    counts.lines++;
    if (!found.ok) {
      console.log(`Refused: ${line}\n  ${found.problem}`);
      continue;
    }
    counts.accepted++;
    // An altered line may be another true line.
    const altered = alterationsOf(line).filter((quote) => !lines.includes(quote));
    const passed = altered.filter((quote) => find(quote).ok);
    counts.altered += altered.length;
    counts["altered and accepted"] += passed.length;
    for (const quote of passed) console.log(`Accepted, though altered: ${quote}`);
  }
}
console.log(counts);
