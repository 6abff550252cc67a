import { parse } from "node:path";
import type { Database, Sql } from "../../store/database.ts";
import type { ToolContext } from "../tool.ts";
import { readSource, type SearchedFile, stampAt } from "./sources.ts";
import { type Passage, splitPassages } from "./split-passages.ts";
import { searchable } from "./terms.ts";

export interface IndexEntry extends SearchedFile {
  /** Why the document, or a part of it, is not in the index. */
  problem: string | null;
}

interface Read extends IndexEntry {
  passages: Passage[];
}

type Terms = [passage: number | undefined, title: string, body: string];

/** One commit for each document is slow, and one for all would shut other processes out and lose all on a crash. */
const PASSAGES_A_COMMIT = 500;
const LONGEST_TITLE = 150;

/** Reads only the sources that the index lacks or has from before a change. */
export async function updateIndex(
  index: Database,
  sources: SearchedFile[],
  { signal, redact }: Pick<ToolContext, "signal" | "redact">,
): Promise<IndexEntry[]> {
  const rows = await index.query<Omit<IndexEntry, "name">>("SELECT path, stamp, problem FROM documents");
  const known = new Map(rows.map((row) => [row.path, row]));
  const entries: IndexEntry[] = [];
  let batch: Read[] = [];
  let size = 0;
  const commit = async (): Promise<void> => {
    await index.transaction(async (sql) => {
      const terms: Terms[][] = [];
      for (const document of batch) terms.push(await add(sql, document));
      // In one statement, since other writes in between can make FTS5 flush small segments, later to be merged.
      await sql.query(
        "INSERT INTO terms (rowid, title, body) SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(?)",
        JSON.stringify(terms.flat()),
      );
    });
    [batch, size] = [[], 0];
  };
  for (const source of sources) {
    signal.throwIfAborted();
    const row = known.get(source.path);
    known.delete(source.path);
    const document = row?.stamp === source.stamp ? undefined : await read(source, redact);
    entries.push({ ...source, problem: (document ?? row)?.problem ?? null });
    if (!document) continue;
    batch.push(document);
    size += document.passages.length;
    if (size >= PASSAGES_A_COMMIT) await commit();
  }
  if (batch.length > 0) await commit();

  // What this caller may not see stays while it is current, since another agent may see it.
  const gone = [...known.values()].filter(({ path, stamp }) => stampAt(path) !== stamp);
  if (gone.length > 0) {
    await index.transaction(async (sql) => {
      for (const { path, stamp } of gone) {
        if ((await storedStamp(sql, path)) === stamp) await remove(sql, path);
      }
    });
  }
  return entries;
}

async function read(source: SearchedFile, redact: ToolContext["redact"]): Promise<Read> {
  try {
    const document = await readSource(source);
    if (!document.ok) return { ...source, problem: document.problem, passages: [] };
    const problem = document.value.gaps.join(" ") || null;
    return {
      ...source,
      problem,
      passages: splitPassages({ ...document.value, text: redact(document.value.text) }),
    };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    // With no stamp, the next call tries again.
    return { ...source, stamp: "", problem: code ? `It cannot be opened (${code}).` : message, passages: [] };
  }
}

/** Stores a document, and gives what is to be indexed of it. */
async function add(sql: Sql, { name, path, stamp, problem, passages }: Read): Promise<Terms[]> {
  const stored = await storedStamp(sql, path);
  // Another process was faster.
  if (stored === stamp) return [];
  if (stored !== undefined) await remove(sql, path);
  const [document] = await sql.query<{ id: number }>(
    "INSERT INTO documents (path, stamp, problem) VALUES (?, ?, ?) RETURNING id",
    path,
    stamp,
    problem,
  );
  // A report names its subject once, at the top, and a question about any of its pages names it too.
  const { dir, name: stem } = parse(name);
  const title = searchable(`${dir} ${stem} ${passages[0]?.text.split("\n")[0]?.slice(0, LONGEST_TITLE)}`);
  const terms: Terms[] = [];
  for (const { page, text } of passages) {
    const [passage] = await sql.query<{ id: number }>(
      "INSERT INTO passages (document, page, text) VALUES (?, ?, ?) RETURNING id",
      document?.id ?? null,
      page,
      text,
    );
    terms.push([passage?.id, title, searchable(text)]);
  }
  return terms;
}

async function storedStamp(sql: Sql, path: string): Promise<string | undefined> {
  return (await sql.query<{ stamp: string }>("SELECT stamp FROM documents WHERE path = ?", path))[0]?.stamp;
}

async function remove(sql: Sql, path: string): Promise<void> {
  const itsPassages = "FROM passages WHERE document = (SELECT id FROM documents WHERE path = ?)";
  await sql.query(`DELETE FROM terms WHERE rowid IN (SELECT id ${itsPassages})`, path);
  await sql.query(`DELETE ${itsPassages}`, path);
  await sql.query("DELETE FROM documents WHERE path = ?", path);
}
