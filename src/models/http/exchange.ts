import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3StreamPart,
} from "@ai-sdk/provider";
import type { Endpoint } from "./endpoint.ts";
import { nodeFetch } from "./node-fetch.ts";

interface Line {
  endpoint: Endpoint;
  signal: AbortSignal;
  /** Sees what arrives. It is given nothing when the answer begins. */
  onBytes(bytes: Buffer | string): void;
  /** Restarts the time-out after a delay that was not the server's, such as loading an SDK. */
  heard(): void;
}

/** Sends one request, and gives its reply to `take` part by part. */
export type Exchange = (
  name: string,
  options: LanguageModelV3CallOptions,
  line: Line,
  take: (part: LanguageModelV3StreamPart) => void,
) => Promise<void>;

interface Connection {
  baseURL: string;
  apiKey: string;
  fetch: typeof fetch;
}

/** The SDK is loaded by the first call that needs it. */
export function throughSdk(
  load: () => Promise<(name: string, connection: Connection, endpoint: Endpoint) => LanguageModelV3>,
): Exchange {
  let loaded: ReturnType<typeof load> | undefined;
  return async (name, options, { endpoint, signal, onBytes, heard }, take) => {
    const { url, key } = endpoint;
    loaded ??= load();
    const model = (await loaded)(
      name,
      {
        baseURL: url.href.replace(/\/*([?#].*)?$/, ""),
        // Given no key, it would look for one in the process's environment.
        apiKey: key ?? "none",
        fetch: nodeFetch(endpoint, signal, onBytes),
      },
      endpoint,
    );
    heard();
    for await (const part of (await model.doStream(options)).stream) take(part);
  };
}
