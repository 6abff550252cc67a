import { describeProblem } from "../harness/problems.ts";
import type { CheckResult, DoctorResult } from "../library/interface.ts";
import { oneLine, plural, table } from "./terminal.ts";

const HOOKS_FAIL_OPEN =
  "A hook that fails or runs out of time stops nothing. Write what must hold as a rule.";

export function describeCheck({
  version,
  agents,
  skills,
  jobs,
  rules,
  trusted,
  problems,
}: CheckResult): string {
  const errors = problems.filter(({ severity }) => severity === "error").length;
  const warnings = problems.length > errors ? ` ${plural(problems.length - errors, "warning")}.` : "";
  const parts =
    errors > 0
      ? []
      : [
          listed(
            ["agent", "tools"],
            agents.map(({ name, tools }) => [name, tools.join(", ") || "none"]),
          ),
          listed(
            ["job", "stages"],
            jobs.map(({ name, stages }) => [name, stages.join(" → ")]),
          ),
          listed(
            ["skill", "description"],
            skills.map(({ name, description }) => [name, oneLine(description, 100)]),
          ),
          rules
            .map(
              ({ strength, file, line, text, by }) =>
                `${strength.padEnd(8)}  ${oneLine(text)}\n${" ".repeat(10)}${file}:${line}: ${oneLine(by)}`,
            )
            .join("\n"),
          listed(
            ["trusted", "name", "runs outside the rules and the sandbox"],
            trusted.map(({ kind, name, what }) => [kind, name, what.replace(/\s*\n\s*/g, " ")]),
          ),
          trusted.some(({ kind }) => kind === "hook") ? HOOKS_FAIL_OPEN : "",
        ];
  return [
    ...parts,
    problems.map(describeProblem).join("\n"),
    (errors > 0
      ? `The harness has ${plural(errors, "error")}.`
      : `The harness is valid, at version ${version}.`) + warnings,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function describeDoctor({ checks }: DoctorResult): string {
  return checks.map(({ name, ok, text }) => `${ok ? "ok    " : "FAILED"}  ${name}: ${text}`).join("\n");
}

function listed(heading: string[], rows: string[][]): string {
  return rows.length > 0 ? table(heading, rows) : "";
}
