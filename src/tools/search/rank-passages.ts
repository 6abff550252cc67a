import type { Sql } from "../../store/database.ts";
import type { SearchedFile } from "./sources.ts";
import type { Passage } from "./split-passages.ts";

export interface Hit extends Passage {
  name: string;
}

/** A word in a document's name or first line counts for this much of one in the passage. */
const TITLE_WEIGHT = 0.5;

/**
 * The best passages of these sources alone: the index may hold others, which this caller must not see.
 * A score is multiplied by the number of phrases found, since BM25 alone prefers a short cover page with one.
 */
export async function rankPassages(
  index: Sql,
  sources: SearchedFile[],
  phrases: string[],
  limit: number,
): Promise<Hit[]> {
  const names = new Map(sources.map(({ path, name }) => [path, name]));
  const rows = await index.query<Passage & { path: string }>(
    `WITH matches AS MATERIALIZED (
       SELECT terms.rowid AS id, bm25(terms, ${TITLE_WEIGHT}, 1) AS score
       FROM json_each(?) AS phrase CROSS JOIN terms WHERE terms MATCH phrase.value
     ), scores AS (SELECT id, sum(score) * count(*) AS score FROM matches GROUP BY id)
     SELECT path, page, text FROM scores
     CROSS JOIN passages ON passages.id = scores.id
     CROSS JOIN documents ON documents.id = passages.document
     WHERE +path IN (SELECT value FROM json_each(?))
     ORDER BY score, path, passages.id LIMIT ?`,
    JSON.stringify(phrases),
    JSON.stringify([...names.keys()]),
    limit,
  );
  return rows.map(({ path, page, text }) => ({ name: names.get(path) ?? "", page, text }));
}
