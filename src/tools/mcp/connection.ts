// One server: connected on demand, and again after it has failed.
import {
  Client,
  type FetchLike,
  ProtocolError,
  type RequestOptions,
  type Tool,
} from "@modelcontextprotocol/client";
import manifest from "../../../package.json" with { type: "json" };
import type { Server } from "../../harness/servers.ts";
import { type Redaction, redaction } from "../../harness/variables.ts";
import { abortable } from "../../journal/waiting.ts";
import { type Account, openAccount } from "./account.ts";
import { challengeOf, diagnose, isRefusal, statusOf } from "./diagnose.ts";
import { mapTexts } from "./expand-server.ts";
import { type Challenge, SignInNeeded } from "./failures.ts";
import { httpLink } from "./http-link.ts";
import type { Link } from "./link.ts";
import { type McpResult, outcomeOf } from "./result.ts";
import { stdioLink } from "./stdio-link.ts";
import { tokenFile } from "./token-file.ts";

const DEFAULT_TIMEOUT = 60;
/** Each report of progress starts the timeout again, until the call has lasted this many timeouts. */
const MOST_TIMEOUTS = 60;
/** One sign-in is to get in, and one is for more access. A server that is never content must not keep a person clicking. */
const MOST_SIGN_INS = 2;
const LONGEST_CAUSE = 1000;

interface Setting {
  name: string;
  /** With its variables filled in. */
  server: Server;
  secrets: string[];
  folder: string;
  fetch: FetchLike;
  signIn?(server: string, url: string): void;
}

interface Session {
  link: Link;
  client: Promise<Client>;
  /** The requests under way. */
  users: number;
}

type Request<T> = (client: Client, options: RequestOptions) => Promise<T>;

type Outcome<T> =
  { ok: true; value: T } | { ok: false; error: unknown; wasSent: boolean; needsNewSession: boolean };

export class Connection {
  readonly #setting: Setting;
  readonly #seconds: number;
  readonly #secrets: Set<string>;
  readonly #account: Account | undefined;
  readonly #closed = new AbortController();
  readonly #links = new Set<Link>();
  #session: Session | undefined;
  #isRetired = false;
  /** Some older programs exit, or stay silent, when asked for their versions, so a program is asked only if need be. */
  #negotiates: boolean;

  constructor(setting: Setting) {
    const { name, server, folder, fetch } = setting;
    this.#setting = setting;
    this.#seconds = server.timeout ?? DEFAULT_TIMEOUT;
    this.#secrets = new Set(setting.secrets);
    this.#negotiates = server.type === "http";
    if (
      server.type === "http" &&
      !Object.keys(server.headers ?? {}).some((key) => /^authorization$/i.test(key))
    ) {
      this.#account = openAccount({
        server,
        fetch,
        file: tokenFile(folder, name, server.url),
        secrets: this.#secrets,
        timeoutMs: Math.ceil(this.#seconds * 1000),
        closed: this.#closed.signal,
      });
    }
  }

  get redaction(): Redaction {
    return redaction([...this.#secrets]);
  }

  async listTools(signal: AbortSignal): Promise<Tool[]> {
    const { tools } = await this.#request((client, options) => client.listTools(undefined, options), signal);
    const { reply } = this.redaction;
    return tools.map((tool) => ({ ...mapTexts(tool, reply), name: tool.name }));
  }

  async callTool(tool: Tool, args: Record<string, unknown>, signal: AbortSignal): Promise<McpResult> {
    // Given the definition, the SDK never sends a call again by itself. Without the output's schema, it does
    // not report as failed a call that took effect.
    const toolDefinition = { ...tool, outputSchema: undefined };
    // The SDK asks for reports of progress only if it has a handler for them.
    const patience = {
      onprogress() {},
      resetTimeoutOnProgress: true,
      maxTotalTimeout: MOST_TIMEOUTS * this.#seconds * 1000,
    };
    const result = await this.#request(
      (client, options) =>
        client.callTool({ name: tool.name, arguments: args }, { ...options, ...patience, toolDefinition }),
      signal,
      tool.annotations?.readOnlyHint ? undefined : tool.name,
    );
    const { reply, error } = this.redaction;
    if (!result.isError) return mapTexts(result, reply);
    return { isError: true, content: [{ type: "text", text: error((await outcomeOf(result)).text) }] };
  }

  /** Signs in without waiting to be refused. Returns what a person should know about the sign-in, if anything. */
  async settleSignIn(signal: AbortSignal): Promise<string | undefined> {
    if (!this.#account) return undefined;
    let standing = await abortable(this.#account.standing(), signal);
    if (standing.kind === "needed" || standing.kind === "offered") {
      const challenge = standing.kind === "needed" ? standing.challenge : {};
      if (await this.#signIn(challenge, signal)) standing = await this.#account.standing();
      else if (standing.kind === "needed") throw this.#failure(new SignInNeeded(challenge).message);
    }
    if (standing.kind === "offered")
      return "Nobody has signed in to it, which its tools may need. Run `pitwall doctor` at a terminal.";
    return standing.kind === "held" && standing.willExpire
      ? "It gave no refresh token, so unattended runs will fail once this sign-in expires."
      : undefined;
  }

  /** Ends the server as soon as the calls that are under way have their answers. */
  retire(): void {
    this.#isRetired = true;
    if (this.#session?.users === 0) void this.#end(this.#session.link);
    this.#session = undefined;
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.all([...this.#links].map((link) => link.close()));
  }

  /** Sends again only what the server refused before acting: for want of a sign-in, or of a session. */
  async #request<T>(request: Request<T>, signal: AbortSignal, effect?: string): Promise<T> {
    for (let signIns = 0, restarts = 0; ; ) {
      signal.throwIfAborted();
      if (this.#closed.signal.aborted) throw this.#failure("has been closed");
      const session = this.#current();
      const outcome = await this.#try(session, request, signal);
      if (outcome.ok) return outcome.value;

      const { error, wasSent } = outcome;
      const unknown = wasSent && !isRefusal(error) ? effect : undefined;
      if (signal.aborted) throw unknown ? this.#failure("was told to cancel a call", unknown) : signal.reason;
      if (this.#closed.signal.aborted) throw this.#failure("has been closed", unknown);
      const challenge = challengeOf(error);
      if (challenge && signIns++ < MOST_SIGN_INS && (await this.#signIn(challenge, signal))) continue;
      if (challenge) this.#account?.remember(challenge);
      if (outcome.needsNewSession && restarts++ === 0) continue;
      const stderr = wasSent && isRefusal(error) ? "" : session.link.stderr();
      throw this.#failure(session.link.fault() ?? diagnose(error, this.#seconds), unknown, stderr);
    }
  }

  /** Returns false if nobody is there to sign in, or if the server has a key instead. */
  async #signIn(challenge: Challenge, signal: AbortSignal): Promise<boolean> {
    const { name, signIn } = this.#setting;
    if (!signIn || !this.#account) return false;
    const signedIn = this.#account
      .signIn(challenge, (url) => signIn(name, url))
      .catch((fault) => Promise.reject(this.#failure(diagnose(fault, this.#seconds))));
    await abortable(signedIn, signal);
    return true;
  }

  async #try<T>(session: Session, request: Request<T>, signal: AbortSignal): Promise<Outcome<T>> {
    const negotiated = this.#negotiates;
    let wasSent = false;
    session.users++;
    try {
      const client = await abortable(session.client, signal);
      wasSent = true;
      return { ok: true, value: await request(client, { signal, timeout: this.#seconds * 1000 }) };
    } catch (error) {
      const isSound = signal.aborted || (wasSent && error instanceof ProtocolError);
      if (!isSound && this.#session === session) this.#session = undefined;
      const isExpired = statusOf(error) === 404 && session.link.transport.sessionId !== undefined;
      const wantsNewerRevision = !wasSent && !negotiated && error instanceof ProtocolError;
      if (wantsNewerRevision) this.#negotiates = true;
      return { ok: false, error, wasSent, needsNewSession: isExpired || wantsNewerRevision };
    } finally {
      // A server that hangs on one call may yet answer the others, whose outcome would be lost with it.
      if (--session.users === 0 && this.#session !== session) await this.#end(session.link);
    }
  }

  #current(): Session {
    if (this.#session?.link.fault()) {
      void this.#end(this.#session.link);
      this.#session = undefined;
    }
    // A session that is not the current one ends with its request.
    if (this.#isRetired) return this.#connect();
    this.#session ??= this.#connect();
    return this.#session;
  }

  #connect(): Session {
    const { server, folder, fetch } = this.#setting;
    const link =
      server.type === "http" ? httpLink(server, fetch, this.#account?.provider) : stdioLink(server, folder);
    this.#links.add(link);
    const client = new Client(
      { name: manifest.name, version: manifest.version },
      { versionNegotiation: { mode: this.#negotiates ? "auto" : "legacy" }, logger: {} },
    );
    const connected = client.connect(link.transport, { timeout: this.#seconds * 1000 });
    return { link, client: connected.then(() => client), users: 0 };
  }

  async #end(link: Link): Promise<void> {
    await link.close();
    this.#links.delete(link);
  }

  #failure(cause: string, unknownCall?: string, stderr = ""): Error {
    const { error } = this.redaction;
    const said = error(stderr).trim().slice(-LONGEST_CAUSE);
    const message = [
      `The MCP server "${this.#setting.name}" ${error(cause).slice(0, LONGEST_CAUSE).replace(/\.$/, "")}.`,
      unknownCall &&
        ` The outcome of the call to ${unknownCall} is unknown: it may have taken effect, and was not sent again. Check before you repeat it.`,
      said && `\nIts stderr ended with:\n${said}`,
    ].join("");
    return new Error(message);
  }
}
