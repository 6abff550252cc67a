import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { PitwallError } from "../harness/pitwall-error.ts";
import { Worker } from "../workers/worker.ts";
import { catchInterrupts } from "./interrupts.ts";
import { logEvent } from "./log.ts";
import { type Flags, print } from "./session.ts";

interface Options {
  concurrency: number;
  lease: number;
  drain: number;
  port?: number;
  host: string;
}

export async function worker(
  flags: Flags,
  { concurrency, lease, drain, port, host }: Options,
): Promise<void> {
  const stop = new AbortController();
  let own: Worker | undefined;
  const probe = createServer((_, response) => {
    const health = own?.health ?? { status: "starting" };
    response
      .writeHead(health.status === "ok" ? 200 : 503, { "content-type": "application/json" })
      .end(JSON.stringify(health));
  });
  try {
    if (port !== undefined)
      await once(probe.listen(port, host), "listening").catch((error) => {
        throw new PitwallError(`It cannot listen on ${host}:${port} (${error.code}). Take another --port.`);
      });
    const { C = ".", model, workspace } = flags;
    own = await Worker.open(C, { model, workspace, onEvent: logEvent }, concurrency, lease);
    catchInterrupts(() => stop.abort());
    const health =
      port === undefined ? null : `http://${host}:${(probe.address() as AddressInfo).port}/health`;
    print(
      flags,
      { concurrency, health },
      () => `It takes up to ${concurrency} items at once.${health ? ` Its health is at ${health}` : ""}`,
    );
    await own.work(stop.signal, drain);
  } finally {
    probe.close().closeAllConnections();
  }
}
