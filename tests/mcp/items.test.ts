import { cpSync, readFileSync, renameSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { mcpListing } from "../../src/harness/mcp-listing.ts";
import { fileSource } from "../../src/items/sources/files.ts";
import { findMcpItems } from "../../src/items/sources/mcp.ts";
import { folder, write } from "../support/folder.ts";
import { drive, FILESYSTEM_SERVER, overStdio } from "../support/mcp-servers.ts";
import { read } from "../support/reading.ts";

const INBOX = join(import.meta.dirname, "../../examples/resume-screener/inbox");
const LITTER = { "inbox/.DS_Store": "x", "inbox/~$ada.docx": "x", "inbox/old/bo.txt": "Bo" };

const PAGED = {
  list: { tool: "mcp__drive__list", args: { folder: "inbox" }, items: "files" },
  next: { from: "nextPageToken", to: "pageToken" },
  key: "id",
  version: "modifiedTime",
  read: { tool: "mcp__drive__read", args: { id: "{{ entry.id }}" } },
};
const TREE = {
  list: { tool: "mcp__drive__directory_tree", args: { path: "." } },
  read: { tool: "mcp__drive__read_media_file", args: { path: "{{ entry.name }}" } },
};

const findFileItems = (workspace, pattern) => fileSource(pattern).find({ workspace, read });
const find = (listing, call) =>
  findMcpItems(mcpListing.parse(listing), { file: "jobs/a.md", line: 2 }, { call, read });
const identities = (candidates) => candidates.map(({ identity }) => identity);
const text = (words) => ({ content: [{ type: "text", text: words }] });
const json = (value) => text(JSON.stringify(value));
const ENTRY = { id: 7, name: "ada.txt", modifiedTime: 1 };

async function contents(candidates) {
  const read = await Promise.all(candidates.map((candidate) => candidate.read()));
  return Object.fromEntries(read.map(({ item }) => [item.name, item.documents[0].content]));
}

/** The one document of a drive that answers its read with `result`. */
async function itemOf(result, entry = {}, read = {}) {
  const [candidate] = await find({ ...PAGED, read: { ...PAGED.read, ...read } }, async (tool) =>
    tool === PAGED.list.tool ? json({ files: [{ ...ENTRY, ...entry }] }) : result,
  );
  return (await candidate.read()).item.documents[0];
}

test("the official filesystem server gives the items of a local inbox: text, pages, problems and identity", async () => {
  const root = folder({ ...LITTER, "inbox/photo.png": "x", "inbox/empty.txt": "" });
  cpSync(INBOX, join(root, "inbox"), { recursive: true });
  const { call } = drive({ command: process.execPath, args: [FILESYSTEM_SERVER, "inbox"] }, { root });
  const local = await findFileItems(join(root, "inbox"), "*");
  const found = await find(TREE, call);
  expect(found).toHaveLength(14);
  expect(await contents(found)).toEqual(await contents(local));
  expect(identities(found).sort()).toEqual(identities(local).sort());

  renameSync(join(root, "inbox/ada-okafor.pdf"), join(root, "inbox/ada.pdf"));
  write(root, { "inbox/hannah-cho.txt": "Edited." });
  const fresh = (await find(TREE, call)).filter(({ identity }) => !identities(found).includes(identity));
  expect(fresh.map(({ key }) => key)).toEqual(["hannah-cho.txt"]);

  const asText = await find(
    { ...TREE, key: "name", read: { ...TREE.read, tool: "mcp__drive__read_text_file" } },
    call,
  );
  await expect(asText.find(({ key }) => key === "ada.pdf").read()).rejects.toThrow(/bytes as text/);
  const prose = { ...TREE, list: { ...TREE.list, tool: "mcp__drive__list_directory" } };
  await expect(find(prose, call)).rejects.toThrow(/gave no list in JSON.*\[FILE]/s);
});

test("a paged drive is listed to its end without a read, and an entry is new when its version changes", async () => {
  const root = folder({ ...LITTER, "inbox/a.txt": "A", "inbox/b.txt": "B", "inbox/z.txt": "Z" });
  const call = vi.fn(drive(overStdio(), { root }).call);
  const found = await find(PAGED, call);
  const unversioned = await find({ ...PAGED, version: undefined }, call);
  expect(found.map(({ key }) => key)).toEqual(["inbox/a.txt", "inbox/b.txt", "inbox/z.txt"]);
  expect(call.mock.calls.filter(([tool]) => tool !== PAGED.list.tool)).toEqual([]);
  expect((await found[2].read()).item).toMatchObject({
    name: "z.txt",
    documents: [{ content: { value: { text: expect.stringMatching(/^Z/) } } }],
  });

  utimesSync(join(root, "inbox/b.txt"), 1, 1);
  const again = identities(await find(PAGED, call));
  expect(identities(found).map((identity) => again.includes(identity))).toEqual([true, false, true]);
  expect(identities(await find({ ...PAGED, version: undefined }, call))).toEqual(identities(unversioned));
});

test.each([
  ["key", PAGED],
  ["content", { ...PAGED, key: undefined, version: undefined }],
])("known by %s, a file that kills the server fails only its own read", async (_, listing) => {
  const root = folder({ "inbox/a.txt": "A", "inbox/b.txt": "B", "inbox/c.txt": "C" });
  const { call } = drive(overStdio("--fault", "die", "--on", "a.txt"), { root });
  const [a, ...rest] = await Promise.allSettled((await find(listing, call)).map((one) => one.read()));
  expect(a.reason.message).toMatch(/exited with code 7/);
  expect(rest.map(({ value }) => value.item.documents[0].content.ok)).toEqual([true, true]);
});

test("a server that fails every read is not asked for the whole folder", async () => {
  const files = Array.from({ length: 20 }, (_, id) => ({ ...ENTRY, id }));
  const call = vi.fn(async (tool) =>
    tool === PAGED.list.tool ? json({ files }) : Promise.reject(new Error("down")),
  );
  const reads = await Promise.allSettled((await find(PAGED, call)).map((one) => one.read()));
  expect(reads.map(({ reason }) => reason.message)).toEqual(files.map(() => "down"));
  expect(call).toHaveBeenCalledTimes(1 + 5);
  expect(call.mock.calls[2]).toEqual(["mcp__drive__read", { id: 1 }]);
});

test.each([
  [{ ...text("Quota exceeded"), isError: true }, /mcp__drive__list, which failed: Quota exceeded/],
  [{ content: [] }, /gave no list in JSON under "files"/],
  [json({ results: [] }), /has its list under "results"/],
  [json([ENTRY]), /bare list. Remove "items"/],
  [json({ files: ["a.txt"] }), /entries that have no fields/],
  [json({ files: [{ id: 1, name: "a", modified: 2 }] }), /"modifiedTime". Correct "version"/],
  [json({ files: [ENTRY, { ...ENTRY, name: "bo.txt" }] }), /two entries whose id is "7"/],
  [json({ files: [], nextCursor: "b" }), /has more pages. Set "next" to { from: nextCursor/],
  [json({ files: [ENTRY], nextPageToken: "b" }), /same page twice/],
])("a listing that is not understood never passes for empty: %#", async (result, message) => {
  await expect(find(PAGED, async () => result)).rejects.toThrow(message);
});

test("an empty listing is empty, and an endless one is stopped", async () => {
  expect(await find(PAGED, async () => ({ content: [], structuredContent: { files: [] } }))).toEqual([]);
  const endless = async (_, { pageToken = 0 }) => json({ files: [], nextPageToken: pageToken + 1 });
  await expect(find(PAGED, endless)).rejects.toThrow(/did not end after 1000 pages/);
});

test("a document is the same however the server wraps it", async () => {
  for (const name of ["ada-okafor.pdf", "leila-haddad.docx"]) {
    const [{ content }] = (await (await findFileItems(INBOX, name))[0].read()).item.documents;
    const blob = readFileSync(join(INBOX, name), "base64");
    const resource = { content: [{ type: "resource", resource: { uri: "drive:///7", blob } }] };
    for (const entry of [{ name }, { name: "Resume v1.2" }]) {
      expect((await itemOf(resource, entry)).content).toEqual(content);
      expect((await itemOf(text(blob), entry)).content).toEqual(content);
      expect((await itemOf(json({ file: { data: blob } }), entry, { content: "file.data" })).content).toEqual(
        content,
      );
    }
  }
  const extracted = await itemOf(text("Ada Okafor\n"), { name: "ada.pdf" });
  expect(extracted.content.value.text).toBe("Ada Okafor\n");
});

test("what another try cannot mend is the item's problem, and the rest throws", async () => {
  expect((await itemOf(text("unread"), { size: "60000000" })).content.problem).toMatch(/limit is 50 MB/);
  expect((await itemOf(text(" \n"))).content.problem).toMatch(/has no text/);
  await expect(itemOf({ ...text("Try later"), isError: true })).rejects.toThrow(
    /could not read ada.txt: Try later/,
  );
  const link = {
    content: [...text("Here it is.").content, { type: "resource_link", name: "a", uri: "drive:///a" }],
  };
  await expect(itemOf(link)).rejects.toThrow(/gave no file and no text/);
});
