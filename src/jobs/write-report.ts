import { existsSync, mkdirSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join, posix, resolve } from "node:path";
import type { Job, Report, ReportFormat } from "../harness/harness.ts";
import { isHarnessFile } from "../harness/load-harness.ts";
import { PitwallError } from "../harness/pitwall-error.ts";
import { render, type Template, TemplateError } from "../harness/templates.ts";
import { messageOf } from "../journal/stops.ts";
import { numbered } from "../policy/file-names.ts";
import { placeInWorkspace } from "../policy/workspace.ts";
import { tallyItems } from "../records/results.ts";
import { readInput, valuesIn } from "../records/run-input.ts";
import type { StoredRun, Summary } from "../records/summary.ts";
import type { Context, Setup } from "../runtime/runtime.ts";
import type { Stop } from "../store/lease.ts";
import { findRun, isReport, setReport } from "../store/runs.ts";
import { editedReports, noteWritten } from "./edited-reports.ts";
import { markedIfUnfinished, renderReport } from "./render-report.ts";
import { reportedItems, variablesOfRun } from "./report-variables.ts";

/** Writes the report. If that fails, the returned stop marks the run as failed, and the next run tries again. */
export async function withReport(context: Context, run: StoredRun, stop: Stop): Promise<Stop> {
  try {
    await writeReport(context, { ...run, ...stop } as StoredRun);
    return stop;
  } catch (error) {
    const cause = `The report could not be written. ${messageOf(error)} The results are kept: resume the run to write it.`;
    return { ...stop, status: stop.status === "cancelled" ? stop.status : "failed", error: cause };
  }
}

/** Writes an ended run's report again with today's template, so that a new layout costs no model call. */
export async function writeReportAnew(context: Context, run: StoredRun): Promise<void> {
  if (run.kind === "job" && run.status !== "done") return;
  await writeReport(context, run, context.today.jobs.get(run.name)).catch((error) => {
    throw new PitwallError(`The report could not be written. ${messageOf(error)}`);
  });
}

/** Updates the run's totals and its report as items end. The updates take at most a twentieth of the run's time. */
export function reportWhileRunning(
  context: Context,
  run: StoredRun,
  keep: (summary: Summary) => Promise<void>,
): { soon(): void; stop(): Promise<void> } {
  let timer: NodeJS.Timeout | undefined;
  let writing = Promise.resolve();
  let pause = 250;
  async function write(): Promise<void> {
    const started = performance.now();
    await keep({ ...run.summary, spend: (await tallyItems(context.database, run.id)).spend });
    await writeReport(context, run);
    pause = Math.max(250, (performance.now() - started) * 20);
  }
  return {
    soon() {
      timer ??= setTimeout(() => {
        timer = undefined;
        // The final write at the run's end will meet the same error and report it.
        writing = writing.then(write).catch(() => {});
      }, pause);
    },
    stop() {
      clearTimeout(timer);
      return writing;
    },
  };
}

async function writeReport(outer: Context, run: StoredRun, replacement?: Job): Promise<void> {
  const { folder, harnesses, database, today } = outer;
  const own = (await harnesses.version(database, run.version)).jobs.get(run.name);
  const job = replacement?.report?.format === own?.report?.format ? (replacement ?? own) : own;
  if (!job?.report) return;
  const stored = await readInput(database, run);
  const [{ date, overrides }, input] = [stored, valuesIn(stored)];
  const heading = { date, job: job.name, run: { id: run.id }, input };
  const { template, format } = job.report;
  const content = template
    ? await fillTemplate(outer, run, { job, template, format, heading })
    : await (await import("./own-report.ts")).ownReport(outer, run, { job, format, date });
  if (content === undefined) return;
  // The report goes in the run's own workspace, which may differ from the one that this process is working in.
  const workspace = realpathSync.native(overrides.workspace ?? resolve(folder, today.workspace));
  const context = { ...outer, workspace };
  const wanted = await reportPath(context, job.report, heading);
  // A blind check writes the report again without being asked, so even a template's must not lose a person's edits.
  const keepsEdits = !template || !!job.trust;
  const edited = keepsEdits ? ((await editedReports(context, run.id)) ?? []) : [];
  const path = await claimPath(context, run.id, wanted, edited);
  const file = placeReport(context, path);
  const draft = join(dirname(file), `.${basename(file)}.${process.pid}.tmp`);
  if (keepsEdits)
    await noteWritten(
      context,
      run.id,
      content,
      edited.filter((each) => each !== path),
    );
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(draft, content);
  renameSync(draft, file);
}

/** Returns undefined if the run has taken no item. */
async function fillTemplate(
  { database, today }: Context,
  run: StoredRun,
  { job, template, format, heading }: { job: Job; template: Template; format: ReportFormat; heading: object },
): Promise<string | undefined> {
  const items = await reportedItems(database, job, run);
  if (items.length === 0) return undefined;
  const variables = { ...heading, ...variablesOfRun(run, items) };
  const text = await renderReport({ template, format }, variables).catch((error) => {
    // Today's template is tried too. Otherwise a mistake in the old one would keep these results unreported for ever.
    const mended = today.jobs.get(run.name)?.report;
    if (error instanceof TemplateError && mended?.template && mended.format === format)
      return renderReport({ template: mended.template, format }, variables);
    throw error;
  });
  return run.kind === "job" ? markedIfUnfinished(text, format, run) : text;
}

/** Returns the report's path relative to the workspace. Throws a `PitwallError` if a report may not go there. */
export async function reportPath(setup: Setup, report: Report, heading: object): Promise<string> {
  const path = posix.normalize(await render(report.to, heading));
  placeReport(setup, path);
  return path;
}

function placeReport({ folder, workspace }: Setup, path: string): string {
  const placed = placeInWorkspace(workspace, path);
  if (placed.ok && !isHarnessFile(folder, placed.absolute)) return placed.absolute;
  const cause = placed.ok ? `${path} would be a part of the harness.` : placed.problem;
  throw new PitwallError(`A report cannot go there: ${cause} Change the path in the job's "report".`);
}

/** Returns the path that the run already has, or claims the first of name.md, name-2.md, … that no run or file has. */
function claimPath(
  { database, workspace, events }: Context,
  run: string,
  wanted: string,
  edited: string[],
): Promise<string> {
  return database.transaction(async (sql) => {
    const claimed = (await findRun(sql, run))?.report;
    const isEdited = !!claimed && edited.includes(claimed);
    // A run that goes on under a later harness may write another format.
    const own =
      claimed && !isEdited && posix.extname(claimed) === posix.extname(wanted) ? claimed : undefined;
    for (let number = 1; !own; number++) {
      const path = numbered(wanted, number);
      if (existsSync(join(workspace, path)) || (await isReport(sql, path))) continue;
      await setReport(sql, run, path);
      if (isEdited)
        events.notice(
          `${claimed} is open or has been changed, so it is left as it is. The report is now ${path}.`,
          run,
        );
      return path;
    }
    return own;
  });
}
