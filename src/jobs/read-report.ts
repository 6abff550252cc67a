import { readFileSync, realpathSync, statSync } from "node:fs";
import { notFound } from "../harness/pitwall-error.ts";
import { placeInWorkspace } from "../policy/workspace.ts";
import { resultOf } from "../runs/result-of.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { readArtifact } from "../stages/artifact.ts";

/** Returns a run's report as it is in the workspace now: its text, or the bytes of a workbook. */
export async function readReport(runtime: Runtime, run: string): Promise<string | Uint8Array> {
  const { report, workspace } = await resultOf(runtime, run);
  const read = /\.xlsx$/i.test(report ?? "") ? readBytes : readArtifact;
  const content = report && read(realpathSync.native(workspace), report);
  if (content !== null) return content;
  const cause = report
    ? `${report} has been moved or deleted. To write it again: pitwall resume ${run}`
    : `Run ${run} has no report.`;
  throw notFound(cause);
}

function readBytes(workspace: string, path: string): Uint8Array | null {
  const placed = placeInWorkspace(workspace, path);
  return placed.ok && statSync(placed.absolute, { throwIfNoEntry: false })?.isFile()
    ? readFileSync(placed.absolute)
    : null;
}
