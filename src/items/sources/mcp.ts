import { type Attempt, failure, success } from "../../documents/document.ts";
import { tooLarge } from "../../documents/limits.ts";
import { isPlainText } from "../../documents/read-document.ts";
import type { McpListing } from "../../harness/mcp-listing.ts";
import type { At } from "../../harness/problems.ts";
import { evaluateAll } from "../../harness/templates.ts";
import { hashOf } from "../../store/ids.ts";
import { fileOf, type McpResult, nameToRead, textOf, wordsOf } from "../../tools/mcp/result.ts";
import type { Access, Candidate, ItemSource } from "../source.ts";
import { answersOf, fieldOf, type ListingEntry, listEntries } from "./mcp-entries.ts";

/** Reading stops after this many failures. A server that hangs would otherwise cost a timeout for every entry. */
const MOST_FAILURES_IN_A_ROW = 5;

type Args = Record<string, unknown>;
type Call = (tool: string, args: Args) => Promise<McpResult>;

/** The extension of `name` says what format the bytes are in. */
type File = Attempt<{ name: string; bytes: Uint8Array }>;

export function mcpSource(listing: McpListing, at: At): ItemSource {
  const { list, read } = listing;
  return { label: list.tool, calls: [list, read], find: (access) => findMcpItems(listing, at, access) };
}

/**
 * Throws if the listing fails. A candidate's `read` throws an error that a retry may fix, such as a dead server. An
 * error that would only come again becomes the item's `problem`.
 */
export async function findMcpItems(
  listing: McpListing,
  at: At,
  access: Pick<Access, "call" | "read">,
): Promise<Candidate[]> {
  const { call } = access;
  const { list, read } = listing;
  const listArgs = (await evaluateAll(list.args, at, {})) as Args;
  const entries = await listEntries(listing, (paging) => call(list.tool, { ...listArgs, ...paging }));
  const callInTurn = oneAtATime(call);

  async function download(entry: ListingEntry): Promise<File> {
    const excess = tooLarge(Number(entry.fields.size) || 0);
    if (excess) return failure(excess);
    const args = (await evaluateAll(read.args, at, { entry: entry.fields })) as Args;
    const result = await callInTurn(read.tool, args);
    return fileIn(result, entry.name, read);
  }

  async function take(entry: ListingEntry): ReturnType<Candidate["read"]> {
    const { key, name, fields } = entry;
    const file = await download(entry);
    const identity = listing.key ? byKey(entry) : byContent(entry, file);
    const given = file.ok
      ? { name: file.value.name, bytes: success(file.value.bytes) }
      : { name, bytes: file };
    return { identity, ...(await access.read({ key, name, fields }, [given])) };
  }

  const candidates: Candidate[] = [];
  for (const entry of entries) {
    const { key } = entry;
    try {
      // The bytes are not kept, because a folder may be larger than memory and few of its files are new.
      const identity = listing.key ? byKey(entry) : byContent(entry, await download(entry));
      candidates.push({ key, identity, read: () => take(entry) });
    } catch (error) {
      candidates.push({ key, identity: `unread:${hashOf(key)}`, read: () => Promise.reject(error) });
    }
  }
  return candidates;
}

function byKey({ key, version }: ListingEntry): string {
  return `entry:${hashOf(JSON.stringify([key, version]))}`;
}

/** Uses the same identity as a local file has, so that files which move behind a server are not taken again. */
function byContent({ key }: ListingEntry, file: File): string {
  if (!file.ok) return `unread:${hashOf(`${key}\n${file.problem}`)}`;
  return `content:${hashOf(file.value.bytes.length > 0 ? file.value.bytes : key)}`;
}

/** Makes calls one at a time. Otherwise a file that kills the server would fail the other reads too, in every run. */
function oneAtATime(call: Call): Call {
  let last: Promise<unknown> = Promise.resolve();
  let failures: unknown[] = [];
  return (tool, args) => {
    const result = last.then(() =>
      failures.length < MOST_FAILURES_IN_A_ROW ? call(tool, args) : Promise.reject(failures[0]),
    );
    last = result.then(
      () => {
        failures = [];
      },
      (error) => failures.push(error),
    );
    return result;
  };
}

function fileIn(result: McpResult, name: string, read: McpListing["read"]): File {
  const unread = (why: string) => new Error(`${read.tool} could not read ${name}: ${why}`);
  const found = (type: string, bytes: Buffer, as = name): File => ({
    ok: true,
    value: { name: nameToRead({ name: as, type, bytes }), bytes },
  });
  // The server's message does not say whether the error is temporary, so this throws and the entry is tried again.
  if (result.isError) throw unread(wordsOf(result).slice(0, 500));
  for (const block of result.content) {
    const file = fileOf(block);
    if (file) return found(file.type, file.bytes, file.type.startsWith("text/") ? asText(name) : name);
  }

  const text = textIn(result, read.content);
  if (text === undefined)
    throw unread(
      `it gave no file and no text${read.content ? ` in "${read.content}"` : ""}. Correct "read".`,
    );
  // These are the first bytes, in base64, of a PDF and of a zip file such as a DOCX.
  if (/^\s*(JVBERi0|UEsDB)/.test(text) && !/[^\w\r\n+/=-]/.test(text.trim()))
    return found("", Buffer.from(text, "base64"));
  if (!isPlainText(name) && (text.startsWith("%PDF-") || text.startsWith("PK\x03\x04")))
    throw unread("it gave the file's bytes as text, which damages them. Read with a tool that gives base64.");
  return { ok: true, value: { name: asText(name), bytes: Buffer.from(text) } };
}

/** Adds .txt to a name such as a PDF's or a spreadsheet's, because the server has already extracted the text. */
function asText(name: string): string {
  return isPlainText(name) || /\.x?html?$/i.test(name) ? name : `${name}.txt`;
}

function textIn(result: McpResult, field: string | undefined): string | undefined {
  if (field !== undefined) {
    return answersOf(result)
      .map((answer) => fieldOf(answer, field))
      .find((value) => typeof value === "string");
  }
  // When a result has a resource or a link to one, its plain text is only a note about that resource.
  const resources = result.content.filter((block) => block.type !== "text");
  const texts = (resources.length > 0 ? resources : result.content).flatMap((block) => textOf(block) ?? []);
  if (texts.length > 0) return texts.join("\n");
  return resources.length > 0 ? undefined : JSON.stringify(result.structuredContent, null, 2);
}
