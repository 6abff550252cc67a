import type { Setting } from "../agent/setting.ts";
import { changedNow, keyOf, runChecks, runCommandCheck } from "../checks/run-checks.ts";
import type { Scope } from "../journal/scope.ts";
import { Blocked } from "../journal/stops.ts";
import { readArtifact } from "./artifact.ts";
import { settingOf } from "./stage.ts";
import { agentOf, checkingOf, type Work } from "./work.ts";

/** Runs each command that has `baseline: true`, before the run has changed anything. */
export async function runBaselines(scope: Scope, work: Work, setting: Setting): Promise<void> {
  const { before } = work.progress;
  for (const stage of work.job.stages) {
    for (const check of stage.checks) {
      if (check.kind !== "command" || !check.baseline || keyOf(check) in before) continue;
      const checking = checkingOf(stage, work, { ...setting, isSandboxed: stage.isSandboxed });
      before[keyOf(check)] = await scope.child("(baseline)", (inner) =>
        runCommandCheck(inner, check, checking),
      );
    }
  }
}

/** An artifact that a person has edited is checked again, and its new text becomes its stage's output. */
export async function recheckArtifacts(scope: Scope, work: Work, outer: Setting): Promise<void> {
  const { job, progress } = work;
  const watched = job.stages.filter(({ name }) => progress.artifacts[name]?.text !== undefined);
  if (watched.length === 0) return;
  const edits = await scope.step("(artifacts)", { effect: "none" }, async () => {
    const found = watched.flatMap(({ name }) => {
      const { path = "", text: passed } = progress.artifacts[name] ?? {};
      const text = readArtifact(outer.workspace, path);
      return text === passed ? [] : { name, path, text };
    });
    for (const { name, path } of found) {
      const rival = await work.owners?.rivalFor(path);
      if (rival)
        throw new Blocked(
          `${path} now holds the work of ${rival}. To write it again, resume with --from ${name}.`,
        );
    }
    return found;
  });
  for (const { name, path, text } of edits) {
    const stage = watched.find((each) => each.name === name);
    if (!stage) continue;
    const setting = await settingOf(stage, work, outer);
    // These two checks are about what the stage did to other files, which later stages may rightly have changed.
    const checks = [...agentOf(stage, setting).checks, ...stage.checks].filter(
      ({ kind }) => kind !== "unchanged" && kind !== "committed",
    );
    const problems = text?.trim()
      ? await scope.child(`(recheck-${name})`, (inner) =>
          runChecks(inner, checks, text, {
            ...checkingOf(stage, work, setting),
            isLenient: stage.goesOnUnresolved,
          }),
        )
      : ["It is gone, or empty."];
    if (problems.length > 0 || text === null) {
      throw new Blocked(
        `${path} has changed since the stage ${name} passed, and passes no more. ${problems.join(" ")} Mend it, or resume with --from ${name}.`,
      );
    }
    progress.artifacts[name] = { path, text };
    if (stage.owes.kind !== "findings") progress.outputs[name] = text;
  }
}

export async function measureChanges(scope: Scope, work: Work, setting: Setting): Promise<void> {
  work.changed = await changedNow(scope, () => setting.policy([]), setting.baseline);
}
