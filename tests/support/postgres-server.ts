import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";

const DEBIAN = "/usr/lib/postgresql";
const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
const programs = [
  ...versions.map((version) => join(DEBIAN, version, "bin")),
  ...(process.env.PATH ?? "").split(delimiter),
].find((folder) => ["initdb", "postgres"].every((name) => existsSync(join(folder, name))));

export const hasPostgres = programs !== undefined;

/** A server of its own on loopback. `url` is a superuser's, and `admin` is connected by it. */
export async function startPostgres(password = "s3cret-of-the-tests", more = ["fsync=off"]) {
  const folder = mkdtempSync(join(tmpdir(), "pitwall-postgres-"));
  const data = join(folder, "data");
  writeFileSync(join(folder, "password"), password);
  // Postgres refuses to run as root.
  const idOf = (flag) => Number(execFileSync("id", [flag, "nobody"]));
  const user = process.getuid() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : undefined;
  if (user) for (const path of [folder, join(folder, "password")]) chownSync(path, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: { LC_ALL: "C" } };
  await promisify(execFile)(
    join(programs, "initdb"),
    [data, "--username=owner", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-sync"],
    options,
  );

  const port = await freePort();
  const settings = ["listen_addresses=127.0.0.1", `port=${port}`, "unix_socket_directories=", ...more];
  let server;
  let ended;
  const quit = () => server.kill("SIGQUIT");
  async function start() {
    server = spawn(join(programs, "postgres"), ["-D", data, ...settings.map((each) => `--${each}`)], {
      ...options,
      stdio: ["ignore", "ignore", "pipe"],
    });
    ended = once(server, "close");
    await new Promise((resolve, reject) => {
      let log = "";
      server.stderr.on("data", (text) => {
        log = `${log}${text}`.slice(-4000);
        if (log.includes("ready to accept connections")) resolve();
      });
      ended.then(() => reject(new Error(`Postgres did not start:\n${log}`)), reject);
    });
  }
  /** As in a crash: it recovers from its log when it starts again. */
  async function halt() {
    quit();
    await ended;
  }
  process.on("exit", quit);
  await start();

  const url = `postgres://owner:${encodeURIComponent(password)}@127.0.0.1:${port}/postgres`;
  const admin = new pg.Client(url).on("error", () => {});
  await admin.connect();
  async function stop() {
    await admin.end();
    process.off("exit", quit);
    await halt();
    rmSync(folder, { recursive: true, force: true });
  }
  return { url, port, folder, admin, stop, halt, start };
}

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}
