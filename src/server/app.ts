// The API under /api/, and the console's files, which hold no data.
import { serveStatic } from "@hono/node-server/serve-static";
import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import type * as z from "zod";
import { MAX_FILE_BYTES } from "../documents/limits.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { messageOf } from "../journal/stops.ts";
import type { RunResult } from "../records/shown.ts";
import { runAsShown, WITHHELD } from "../records/withheld.ts";
import type { Sql } from "../store/database.ts";
import { ROLES } from "../store/tokens.ts";
import { isWithheld } from "../store/withheld.ts";
import { measure } from "../tools/bounds.ts";
import { liveEvents } from "./events.ts";
import { type Signed, sameSite, signedIn } from "./guards.ts";
import { openApi } from "./openapi.ts";
import { type Route, route, type Site } from "./route.ts";
import { AGREEMENT } from "./routes/agreement.ts";
import { CONVERSATIONS } from "./routes/conversations.ts";
import { DOCUMENTS } from "./routes/documents.ts";
import { EDITING } from "./routes/editing.ts";
import { HARNESS } from "./routes/harness.ts";
import { INBOX } from "./routes/inbox.ts";
import { JOBS } from "./routes/jobs.ts";
import { KEYS } from "./routes/keys.ts";
import { RESULTS } from "./routes/results.ts";
import { RUNS } from "./routes/runs.ts";
import { START } from "./routes/start.ts";
import { TABLE } from "./routes/table.ts";
import { TOKENS } from "./routes/tokens.ts";
import { requireCasesShown } from "./withheld-cases.ts";

const MAX_JSON_BYTES = 1024 * 1024;
const STATUS = { wrong: 400, missing: 404, late: 409 } as const;

export const ROUTES: Route[] = [
  route({
    method: "get",
    path: "/openapi.json",
    role: "read",
    summary: "This document",
    gives: "Document",
    handle: () => openApi(ROUTES),
  }),
  route({
    method: "get",
    path: "/events",
    role: "read",
    gives: "text/event-stream",
    summary:
      'The library\'s events as JSON, and {"type": "change"} whenever the store or the harness has changed',
    handle: ({ runtime, token }) => liveEvents(runtime, token),
  }),
  ...START,
  ...[HARNESS, INBOX, RUNS, JOBS, TABLE, RESULTS, AGREEMENT, DOCUMENTS, CONVERSATIONS].flat(),
  ...[EDITING, KEYS, TOKENS].flat(),
];

export interface Hosting extends Site {
  sql: Sql;
  names: string[];
  address(): string;
  /** The folder of the built console. */
  pages: string;
}

export function appOf({ sql, names, address, pages, ...site }: Hosting): Hono<Signed> {
  const app = new Hono<Signed>();
  const [own, none] = [["'self'"], ["'none'"]];
  // A page's picture is fetched with the token, and then shown from a blob: address.
  const sources = { scriptSrc: own, styleSrc: own, imgSrc: [...own, "blob:"], connectSrc: own };
  app.use(
    secureHeaders({
      strictTransportSecurity: false,
      xFrameOptions: "DENY",
      contentSecurityPolicy: {
        ...sources,
        defaultSrc: none,
        baseUri: none,
        formAction: none,
        frameAncestors: none,
      },
    }),
    sameSite(names, address),
    async (context, next) => {
      await next();
      context.header("cache-control", context.req.path.startsWith("/api/") ? "no-store" : "no-cache");
    },
  );
  app.use("/api/*", signedIn(sql));
  for (const each of ROUTES) {
    app.on(each.method, `/api${each.path.replace(/\{(\w+)\}/g, ":$1")}`, (context) =>
      answer(context, each, site),
    );
  }
  app.all("/api/*", (context) =>
    context.json({ error: "There is no such route. /api/openapi.json lists them." }, 404),
  );
  app.get("*", serveStatic({ root: pages }));
  app.onError((error, context) => {
    if (error instanceof HTTPException) return context.json({ error: error.message }, error.status);
    if (error instanceof PitwallError) return context.json({ error: error.message }, STATUS[error.code]);
    site.runtime.events.notice(`${context.req.method} ${context.req.routePath}: ${messageOf(error)}`);
    return context.json({ error: messageOf(error) }, 500);
  });
  return app;
}

async function answer(
  context: Context<Signed>,
  { role, query, body, gives, isBlindSafe, handle }: Route,
  site: Site,
): Promise<Response> {
  const { req, var: signed } = context;
  if (ROLES.indexOf(signed.bearer.role) < ROLES.indexOf(role))
    throw new HTTPException(403, {
      message: `This needs the role "${role}", and your token has "${signed.bearer.role}".`,
    });
  const isRun = gives === "Run" || gives === "ShownRun";
  const run = req.param("run");
  if (run) {
    const { database } = await site.runtime.store.open();
    if (!isBlindSafe && (await isWithheld(database, run)))
      throw new HTTPException(409, { message: WITHHELD });
    if (isRun) await requireCasesShown(database, run);
  }
  const bytes = await bodyOf(context, body === "bytes" ? MAX_FILE_BYTES : MAX_JSON_BYTES);
  const given = await handle({
    ...site,
    ...signed,
    part: (name) => req.param(name) ?? "",
    query: query && parsed(query, req.query()),
    body: body === "bytes" ? bytes : body && parsed(body, jsonIn(new TextDecoder().decode(bytes))),
  });
  return given instanceof Response
    ? given
    : context.json(isRun ? runAsShown(given as RunResult) : (given as object));
}

/** Hono's own limit fails on a body without a length, unless its adapter may replace the global Request and Response. */
async function bodyOf(context: Context, most: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of context.req.raw.body?.values({ preventCancel: true }) ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size <= most) continue;
    context.header("connection", "close");
    throw new HTTPException(413, { message: `The limit is ${most / 1024 / 1024} MB.` });
  }
  return Buffer.concat(chunks);
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text || "{}");
  } catch (error) {
    throw new PitwallError(`The body is not JSON. ${messageOf(error)}`);
  }
}

function parsed(schema: z.ZodType, given: unknown): unknown {
  const { excess } = measure(given);
  if (excess) throw new PitwallError(`The request ${excess}.`);
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  throw new PitwallError(
    error.issues
      .map(({ path, message }) => `${[path.join("."), message].filter(Boolean).join(": ")}.`)
      .join(" "),
  );
}
