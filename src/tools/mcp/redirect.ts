import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { ServerFault } from "./failures.ts";

/** Where the person's browser comes back to after a sign-in. */
export interface Redirect {
  url: string;
  state: string;
  /** The query of the first visit that has this sign-in's `state`. */
  arrival: Promise<URLSearchParams>;
  close(): void;
}

export async function listenForRedirect(fixedPort: number | undefined): Promise<Redirect> {
  const state = randomUUID();
  const listener = createServer();
  const arrival = new Promise<URLSearchParams>((resolve) => {
    listener.on("request", (request, response) => {
      const query = new URLSearchParams(/^\/callback\?(.*)$/.exec(request.url ?? "")?.[1]);
      const isOurs = query.get("state") === state;
      response.writeHead(isOurs ? 200 : 400, { "content-type": "text/plain", connection: "close" });
      response.end(
        isOurs ? "Go back to Pitwall. You can close this page." : "Pitwall did not start this sign-in.",
      );
      if (isOurs) response.on("close", () => resolve(query));
    });
  });
  await once(listener.listen(fixedPort ?? 0, "127.0.0.1"), "listening").catch(({ code }) => {
    throw new ServerFault(
      `could not be signed in to: port ${fixedPort ?? 0} cannot be used (${code}). Free it, or change "callbackPort"`,
    );
  });
  // A client that was registered for another tool's .mcp.json has "localhost" in its redirect.
  const host = fixedPort ? "localhost" : "127.0.0.1";
  return {
    url: `http://${host}:${(listener.address() as AddressInfo).port}/callback`,
    state,
    arrival,
    close: () => listener.close().closeAllConnections(),
  };
}
