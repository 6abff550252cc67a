// A page of the API, with 100,000 runs and as many results in the store, and with 1,000.
import { idOf, serverWith } from "./stored.mjs";
import { median } from "./support.mjs";

const ROUNDS = 61;
const COUNTS = [1000, 100_000];
const PAGES = {
  "A page of runs": () => "/runs",
  "A page of runs, halfway down": (count) => `/runs?after=${idOf(count / 2)}`,
  "A page of results": () => "/jobs/screen/results",
  "A page of results, by total": () => "/jobs/screen/results?sort=total",
  "A page of results, ranked": () => "/jobs/screen/results?sort=verdict",
  "A page of one verdict, by total": () => "/jobs/screen/results?verdict=pass&sort=total",
};

export async function paging({ url }) {
  const servers = [await serverWith(url, COUNTS[0]), await serverWith(url, COUNTS[1])];
  try {
    const rows = [];
    for (const [what, pathOf] of Object.entries(PAGES)) {
      const times = [[], []];
      for (let round = 0; round < ROUNDS; round++)
        for (const [index, server] of servers.entries())
          times[index].push(await time(server, pathOf(COUNTS[index])));
      rows.push({
        what: `${what}: 100,000 stored, to 1,000`,
        value: median(times[1]) * 1000,
        floor: median(times[0]) * 1000,
        unit: "µs",
        target: 2,
      });
    }
    return rows;
  } finally {
    for (const { stop } of servers) stop();
  }
}

async function time({ get }, path) {
  const started = performance.now();
  const page = await get(path);
  if ((page.runs ?? page.results)?.length !== 50)
    throw new Error(`That is no full page: ${JSON.stringify(page)}`);
  return performance.now() - started;
}
