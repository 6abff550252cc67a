// The hook's whole run, against Node's with an empty script. The cases take turns, so that noise meets all alike.
// It measures CPU time, which other work on the machine changes far less than it changes the time on the clock.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { median, PITWALL, smallHarness } from "./support.mjs";

const ROUNDS = 31;
const RULES = "---\n---\n- Leave it alone. `deny: Edit(payroll/**)`\n- Ask first. `ask: Bash(git push *)`\n";

export async function hook(mock) {
  const folder = smallHarness(mock.url, undefined, RULES);
  writeFileSync(join(folder, "empty.cjs"), "");
  const call = (tool_name, tool_input) => JSON.stringify({ tool_name, tool_input, cwd: folder });
  const cases = {
    bare: [["empty.cjs"], "", ""],
    edit: [[PITWALL, "hook"], call("Write", { file_path: join(folder, "payroll/a.csv") }), '"deny"'],
    command: [[PITWALL, "hook"], call("Bash", { command: "npm test && git push" }), '"ask"'],
  };
  const times = { bare: [], edit: [], command: [] };
  for (let round = 0; round < ROUNDS; round++)
    for (const [name, each] of Object.entries(cases)) times[name].push(cpuTime(folder, ...each));
  const row = (what, name) => ({
    what,
    value: median(times[name]),
    floor: median(times.bare),
    unit: "ms of CPU",
    target: 2,
  });
  return [
    row("The hook on an edit, to a bare `node`", "edit"),
    row("The hook on a shell command, to a bare `node`", "command"),
  ];
}

/** Bash's `time` counts all of a process, including its start and its exit. */
function cpuTime(cwd, args, input, expected) {
  const env = { TIMEFORMAT: "%3U %3S", XDG_CACHE_HOME: join(cwd, "cache") };
  const command = ["--norc", "-c", 'time "$@"', "bash", process.execPath, ...args];
  const { stdout, stderr, status } = spawnSync("bash", command, { cwd, env, input, encoding: "utf8" });
  if (status !== 0 || !stdout.includes(expected)) throw new Error(`The hook gave:\n${stdout}${stderr}`);
  const [user, system] = stderr.split(" ").map(Number);
  return (user + system) * 1000;
}
