// A route is data, from which its checks and its entry in the OpenAPI document are both made.
import type * as z from "zod";
import type { Harness } from "../library/interface.ts";
import type { Bearer, Role } from "../store/tokens.ts";
import type { Serving } from "./serving.ts";
import type { ShapeName } from "./shapes.ts";

export interface Site {
  runtime: Serving;
  harness: Harness;
}

export interface RouteCall<Query, Body> extends Site {
  bearer: Bearer;
  token: string;
  /** The path's `{name}`. */
  part(name: string): string;
  query: Query;
  body: Body;
}

export interface Route<Query = unknown, Body = unknown> {
  method: "get" | "post" | "put";
  path: string;
  role: Role;
  summary: string;
  /** A route with `{run}` is refused while that run waits for a blind check, unless it says here that it gives nothing away. */
  isBlindSafe?: true;
  query?: z.ZodType<Query> & z.ZodObject;
  /** JSON, or the bytes of a file. */
  body?: z.ZodType<Body> | "bytes";
  /** The name of its JSON's shape, or a type of media. */
  gives: ShapeName | `${"text" | "application" | "image"}/${string}`;
  /** Gives JSON, or a whole response. */
  handle(call: RouteCall<Query, Body>): unknown;
}

export function route<Query, Body = Uint8Array>(given: Route<Query, Body>): Route {
  return given as Route;
}
