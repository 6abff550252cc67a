import type { Sql, SqlValue } from "./database.ts";
import type { JournalKey } from "./entries.ts";
import { newId } from "./ids.ts";

export interface Question {
  kind: "approval" | "question";
  text: string;
  /** The stages to which a rejection may send the run. Only an approval stage's question has them. */
  stages?: string[];
}

export interface Answer {
  decision: "approved" | "rejected" | "answered";
  /** The answer, or a note. */
  text: string;
  /** The stage to which a rejection sends the run. */
  to?: string;
  by: string;
  /** ISO 8601. */
  at: string;
}

export interface Asked extends Question, JournalKey {
  id: string;
  path: string;
  answer?: Answer;
}

export async function addQuestion(
  sql: Sql,
  key: JournalKey,
  path: string,
  question: Question,
): Promise<void> {
  await sql.query(
    "INSERT INTO questions (id, run, revision, path, question) VALUES (?, ?, ?, ?, ?)",
    ...[newId(), key.run, key.revision, path, JSON.stringify(question)],
  );
}

async function select(sql: Sql, where: string, ...values: SqlValue[]): Promise<Asked[]> {
  const rows = await sql.query<Omit<Asked, "answer"> & { question: string; answer: string | null }>(
    `SELECT id, run, revision, path, question, answer FROM questions WHERE ${where} ORDER BY id`,
    ...values,
  );
  return rows.map(({ question, answer, ...row }) => ({
    ...row,
    ...JSON.parse(question),
    answer: answer ? JSON.parse(answer) : undefined,
  }));
}

const OPEN = `answer IS NULL AND EXISTS (SELECT 1 FROM runs WHERE runs.id = questions.run
  AND runs.revision = questions.revision AND cancelling = 0 AND status IN ('running', 'waiting', 'failed'))`;

export function readQuestions(sql: Sql, key: JournalKey): Promise<Asked[]> {
  return select(sql, "run = ? AND revision = ?", key.run, key.revision);
}

export async function findQuestion(sql: Sql, id: string): Promise<Asked | undefined> {
  return (await select(sql, "id = ?", id))[0];
}

/** Returns the questions that can still be answered, oldest first. */
export function openQuestions(sql: Sql, run?: string): Promise<Asked[]> {
  return run === undefined ? select(sql, OPEN) : select(sql, `run = ? AND ${OPEN}`, run);
}

/** This needs no lease. It returns false if another answer, or a cancellation, came first. */
export async function answerQuestion(sql: Sql, id: string, answer: Answer): Promise<boolean> {
  const statement = `UPDATE questions SET answer = ? WHERE id = ? AND ${OPEN} RETURNING id`;
  return (await sql.query(statement, JSON.stringify(answer), id)).length > 0;
}
