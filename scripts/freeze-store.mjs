// node scripts/freeze-store.mjs CHECKOUT FILE.zip: has a built checkout write a store with a run in each state.
// tests/release/stores.test.ts then holds each later version to going on with those runs.
import { writeFileSync } from "node:fs";
import { zipSync } from "fflate";
import { harnessOf, scoring, scratch } from "./freezing.mjs";

const SCORED = ["done", "forgotten", "interrupted", "waiting"];
// No entry fits the item that is to fail, and the one that is to be blocked gets a quote that it does not have.
const REPLIES = [
  ...SCORED.map((name) => scoring(name)),
  scoring("blocked", "Closed 999% of quota"),
  "- when: What of inbox/forgotten.txt\n  replies: [{ text: It is good. }]\n",
];

const [checkout, target] = process.argv.slice(2);
const { pitwall, approveAndInterrupt, anonymise, take } = scratch(
  checkout,
  harnessOf([...SCORED, "blocked", "failed"], REPLIES),
);
const { waiting } = pitwall(["run"]);
pitwall(["ask", "What of inbox/forgotten.txt?"]);
pitwall(["forget", "screen", "inbox/forgotten.txt"]);
approveAndInterrupt(waiting);
anonymise();
writeFileSync(target, zipSync(take(), { level: 9 }));
