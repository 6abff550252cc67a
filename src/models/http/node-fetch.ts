// The global `fetch` takes some 50 ms to load, and gives up on any server that is quiet for 300 s.
import type { IncomingMessage } from "node:http";
import { Readable } from "node:stream";
import type { ReadableStream as WebStream } from "node:stream/web";
import type { Environment } from "../../harness/variables.ts";
import { fetchThroughProxy, proxyFor } from "../../policy/proxy.ts";
import { withFields } from "./added-fields.ts";
import type { Endpoint } from "./endpoint.ts";

export interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body?: string | Buffer;
  signal: AbortSignal;
  /** The environment, which may name a proxy. */
  env: Environment;
}

export type Incoming = Readable & Pick<IncomingMessage, "statusCode" | "statusMessage" | "headers">;

/** Sends one request. It follows no redirect, which could carry a key elsewhere. */
export async function send(url: URL, message: Outgoing): Promise<Incoming> {
  return proxyFor(url, message.env) ? sendThroughProxy(url, message) : sendDirectly(url, message);
}

async function sendThroughProxy(url: URL, { env, headers, body, ...rest }: Outgoing): Promise<Incoming> {
  const response = await fetchThroughProxy(env)(url, {
    ...rest,
    // A download's size and ranges are those of the file itself.
    headers: { "accept-encoding": "identity", ...headers },
    body: body as RequestInit["body"],
    redirect: "manual",
  });
  const stream = response.body ? Readable.fromWeb(response.body as WebStream) : Readable.from([]);
  // A caller that has no use for the body does not listen for its errors either.
  stream.on("error", () => {});
  const { status: statusCode, statusText: statusMessage } = response;
  return Object.assign(stream, { statusCode, statusMessage, headers: Object.fromEntries(response.headers) });
}

/** It uses Node's keep-alive agent. */
function sendDirectly(url: URL, message: Outgoing): Promise<Incoming> {
  const { method, headers, body, signal } = message;
  // Not `import`: that reads every export, and from Node 22 one of them loads the global `fetch`.
  const { request } =
    url.protocol === "https:"
      ? process.getBuiltinModule("node:https")
      : process.getBuiltinModule("node:http");
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    let answered = false;
    const outgoing = request(url, { method, headers }, (incoming) => {
      answered = true;
      resolve(incoming);
    });
    // Not the `signal` option: on a socket that is returning to the pool, its error has no listener.
    const abort = () => outgoing.destroy();
    signal.addEventListener("abort", abort);
    outgoing.on("close", () => signal.removeEventListener("abort", abort));
    outgoing.on("error", (error: NodeJS.ErrnoException) => {
      // The server closed an idle connection just as we took it up again.
      const stale = !answered && outgoing.reusedSocket && error.code === "ECONNRESET";
      if (stale) resolve(sendDirectly(url, message));
      else reject(error);
    });
    outgoing.end(body);
  });
}

/** As much of `fetch` as the SDKs use. It adds the provider's query, headers and fields. `onBytes` sees what arrives. */
export function nodeFetch(endpoint: Endpoint, signal: AbortSignal, onBytes: (bytes: Buffer) => void) {
  return async (address: unknown, init?: RequestInit): Promise<Response> => {
    const url = new URL(String(address));
    for (const [name, value] of endpoint.url.searchParams) url.searchParams.set(name, value);
    const written = String(init?.body);
    const incoming = await send(url, {
      method: "POST",
      headers: { ...Object.fromEntries(new Headers(init?.headers)), ...endpoint.headers },
      body: endpoint.body ? JSON.stringify(withFields(JSON.parse(written), endpoint.body)) : written,
      signal,
      env: endpoint.env,
    });
    onBytes(Buffer.alloc(0));
    // Given the iterator itself, Node 20's Response throws an uncatchable error when it is cancelled.
    const chunks = incoming[Symbol.asyncIterator]();
    const body = new ReadableStream({
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (done) return controller.close();
        onBytes(value);
        controller.enqueue(value);
      },
    });
    const status = incoming.statusCode ?? 500;
    const bodiless = [204, 205, 304].includes(status);
    return new Response(bodiless ? null : body, {
      status,
      headers: Object.entries(incoming.headers).map(([name, value]): [string, string] => [
        name,
        String(value),
      ]),
    });
  };
}
