// What the server does when a person opens the next result, with 10,000 results in the store and with 100.
// Two servers take turns, and each one's own CPU time is counted, so a busy machine changes the ratio little.

import { idOf, serverWith } from "./stored.mjs";
import { median } from "./support.mjs";

const ROUNDS = 61;
const COUNTS = [100, 10_000];
const VIEWS = {
  ranked: "sort=verdict",
  "ranked, among the undecided": "sort=verdict&decision=",
  "by a criterion": "sort=ownership",
  "within a search": "sort=verdict&search=quota",
};

export async function nextResult({ url }) {
  const servers = [];
  try {
    for (const count of COUNTS) servers.push(await serverWith(url, count));
    const rows = [];
    for (const [what, view] of Object.entries(VIEWS)) {
      // The walk starts in the middle of the table. Its first step also indexes the table, if the view needs that.
      const runs = COUNTS.map((count) => `${idOf(count / 2)}i`);
      const times = [[], []];
      for (let round = 0; round <= ROUNDS; round++)
        for (const [index, server] of servers.entries()) {
          const started = await server.cpu();
          const { next, undecided } = await open(server, runs[index], view);
          if (round > 0) times[index].push((await server.cpu()) - started);
          runs[index] = (next ?? undecided).run;
        }
      const [floor, value] = times.map((each) => median(each));
      rows.push({
        what: `The next result, ${what}: 10,000 stored, to 100`,
        value,
        floor,
        unit: "µs of CPU",
        target: 2,
      });
    }
    return rows;
  } finally {
    for (const { stop } of servers) stop();
  }
}

/** Makes the requests of a result's page, and returns the result's neighbours. */
async function open({ get }, run, view) {
  const sheet = await get(`/results/${run}`);
  if (sheet.scorecards.length !== 1) throw new Error(`That is no result: ${JSON.stringify(sheet)}`);
  await get(`/results/${run}/documents`);
  return get(`/jobs/screen/neighbours?${view}&of=${run}`);
}
