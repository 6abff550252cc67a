import { ProxyError } from "../../policy/proxy.ts";
import { type Failure, failure } from "../backend.ts";
import { OutOfBounds, TOO_DEEP } from "../reliability/bounds.ts";
import { saysOverflow } from "../reliability/window.ts";
import type { Endpoint } from "./endpoint.ts";
import { meaningOf } from "./quirks.ts";

/** Trouble with the account, which vendors report as a 400 or a 429 like any other. */
const ACCOUNT = /insufficient_quota|credit balance|API key not valid|API_KEY_INVALID/i;
const LONGEST_QUOTE = 400;

/** The fields of use on what the SDKs throw, and on the bare objects that servers put in a stream. */
interface Thrown {
  name?: string;
  message?: unknown;
  code?: unknown;
  cause?: Thrown;
  statusCode?: number;
  responseBody?: string;
  responseHeaders?: Record<string, string>;
}

export interface Clues {
  endpoint: Endpoint;
  /** The start of the answer's body, or undefined if no answer came. */
  opening: string | undefined;
  redact(text: string): string;
}

/** Turns whatever a call threw into a failure that says whose fault it was and what to do. */
export function diagnose(error: unknown, { endpoint, opening, redact }: Clues): Failure {
  const thrown: Thrown = typeof error === "object" && error !== null ? error : { message: error };
  // Redacted before it is cut, or the cut could leave half a key.
  const quote = (text: string) => redact(text).replace(/\s+/g, " ").trim().slice(0, LONGEST_QUOTE);
  const message = typeof thrown.message === "string" ? thrown.message : JSON.stringify(error);
  const { statusCode: status = 200, responseBody: body = "" } = thrown;
  const own = causesOf(thrown).find((cause) => cause instanceof OutOfBounds || cause instanceof ProxyError);
  if (own) return failure(own instanceof ProxyError ? "passing" : "request", own.message);
  // An SDK walks a call's arguments before Pitwall has seen them.
  if (causesOf(thrown).some((cause) => cause instanceof RangeError && /call stack/.test(cause.message)))
    return failure("request", TOO_DEEP);
  const said = quote(status >= 300 ? gist(body) || message : message);
  const meaning = meaningOf(`${message} ${body} ${thrown.code}`);
  if (meaning) {
    const told = status >= 300 ? `HTTP ${status}: ${said}` : said;
    return failure(meaning.fault, `${told.replace(/\.$/, "")}. ${meaning.advice}`);
  }
  if (status >= 300) return refusal(status, said, thrown, endpoint);

  const code = networkCode(thrown);
  if (opening === undefined) {
    if (!code) return failure("request", said);
    const advice = "Check the provider's url, and that its server is running";
    return failure("passing", `could not reach ${endpoint.url.origin} (${code}). ${advice}`);
  }
  if (code) return failure("passing", "the connection was cut before the reply was complete");
  if (opening.trim() === "") return failure("passing", "the server's answer was empty");
  if (/^\s*[<{[]/.test(opening)) {
    return failure("passing", `the server's answer was not an event stream: ${quote(gist(opening))}`);
  }
  if (thrown.name === "AI_JSONParseError" || thrown.name === "SyntaxError")
    return failure("passing", "the stream held malformed JSON");
  if (saysOverflow(message)) return failure("too-long", said);
  // A router that has begun its stream can give a refusal's status only in the error.
  return failure(thrown.code === 400 ? "request" : "passing", said);
}

function refusal(status: number, said: string, thrown: Thrown, endpoint: Endpoint): Failure {
  const error = said ? `HTTP ${status}: ${said}` : `HTTP ${status}`;
  const advise = (advice: string) => failure("lasting", `${error.replace(/\.$/, "")}. ${advice}`);
  const body = thrown.responseBody ?? "";
  if (status < 400) return advise("Redirects are not followed: set the provider's url to the final address");
  if (status === 401 || status === 403) return advise(`Check ${endpoint.keySource}`);
  if (status === 407) return advise("Check the name and the password in HTTP_PROXY");
  if (status === 404) return advise("Check the model's name and the provider's url");
  if (status === 402 || ACCOUNT.test(body)) return advise(`Check the account behind ${endpoint.keySource}`);
  if (status !== 429 && (saysOverflow(said) || /context_length_exceeded/.test(body))) {
    return failure("too-long", error);
  }
  if (status === 413 && !/rate.?limit/i.test(body)) return failure("too-long", error);
  if (status < 500 && ![408, 409, 425, 429].includes(status)) return failure("request", error);
  const fault = status === 429 ? "throttled" : "passing";
  const retryAfter = readRetryAfter(thrown.responseHeaders ?? {}, body);
  if (retryAfter === undefined) return failure(fault, error);
  return { ...failure(fault, `${error} (retry after ${Math.ceil(retryAfter)} s)`), retryAfter };
}

function readRetryAfter(headers: Record<string, string>, body: string): number | undefined {
  const header = headers["retry-after"];
  const seconds = [
    Number(headers["retry-after-ms"] || Number.NaN) / 1000,
    Number(header || Number.NaN),
    (Date.parse(header ?? "") - Date.now()) / 1000,
    // Google says it in the body.
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]),
  ].find(Number.isFinite);
  return seconds === undefined ? undefined : Math.max(0, seconds);
}

/** The sentence in an error's body, be that JSON, a proxy's web page or plain text. */
function gist(body: string): string {
  if (body.trimStart().startsWith("<")) {
    const title = /<(?:title|h1)[^>]*>([^<]*)/i.exec(body)?.[1];
    return title ? `a web page, "${title.trim()}"` : "a web page";
  }
  try {
    const parsed = [JSON.parse(body)].flat()[0];
    // OpenRouter wraps what the vendor behind it said.
    if (typeof parsed.error?.metadata?.raw === "string") return gist(parsed.error.metadata.raw);
    const said = [parsed.error?.message, parsed.error, parsed.message, parsed.detail];
    return said.find((text) => typeof text === "string") ?? body;
  } catch {
    return body;
  }
}

/** Returns the error, its cause, the cause of that, and so on. */
function causesOf(thrown: unknown): (Error & Thrown)[] {
  return thrown instanceof Error ? [thrown as Error & Thrown, ...causesOf(thrown.cause)] : [];
}

function networkCode(thrown: Thrown): string | undefined {
  return causesOf(thrown)
    .map(({ code }) => code)
    .find((code): code is string => typeof code === "string" && code !== "ERR_INVALID_CHAR");
}
