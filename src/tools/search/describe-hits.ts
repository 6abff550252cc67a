import type { Hit } from "./rank-passages.ts";
import { opening } from "./split-passages.ts";
import type { IndexEntry } from "./update-index.ts";

const SHARE_FOR_PROBLEMS = 0.3;
const CUT = "[The rest did not fit. Narrow the query.]";
/** Less than this of a passage is not worth its heading. */
const SHORTEST_PART = 40;

export function describeHits(hits: Hit[], entries: IndexEntry[], room: number): string {
  const problems = describeProblems(entries, room * SHARE_FOR_PROBLEMS);
  const searched = `${entries.length} ${entries.length === 1 ? "document" : "documents"}`;
  const passages =
    hits.length > 0
      ? fitHits(hits, room - (problems ? problems.length + 2 : 0))
      : `No passage of the ${searched} has these words.`;
  return problems ? `${passages}\n\n${problems}` : passages;
}

function fitHits(hits: Hit[], room: number): string {
  const headed = hits.map(({ name, page, text }) => ({ heading: `[${name}, page ${page}]\n`, text }));
  const whole = headed.map(({ heading, text }) => heading + text).join("\n\n");
  if (whole.length <= room) return whole;
  let shown = "";
  for (const { heading, text } of headed) {
    const left = room - shown.length - heading.length - CUT.length - 2;
    if (left < Math.min(SHORTEST_PART, text.length)) break;
    const part = opening(text, left);
    shown += `${heading}${part}\n\n`;
    if (part !== text) break;
  }
  return shown + CUT;
}

/** Lists the documents that were not searched, with the reasons if those fit, and otherwise as many names as fit. */
function describeProblems(entries: IndexEntry[], room: number): string {
  const flawed = entries.filter(({ problem }) => problem);
  if (flawed.length === 0) return "";
  const heading = "Not searched, in whole or in part:";
  const explained = [heading, ...flawed.map(({ name, problem }) => `- ${name}: ${problem}`)].join("\n");
  if (explained.length <= room) return explained;
  let named = heading;
  for (const [at, { name }] of flawed.entries()) {
    const rest = ` ${flawed.length - at} ${at > 0 ? "more" : "in all"}.`;
    if (named.length + name.length + 2 + rest.length > room) return named + rest;
    named += ` ${name}${at < flawed.length - 1 ? "," : "."}`;
  }
  return named;
}
