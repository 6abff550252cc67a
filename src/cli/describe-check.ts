import { describeProblem, errorsIn } from "../harness/problems.ts";
import type { CheckResult, DoctorResult } from "../library/interface.ts";
import { oneLine, paragraphs, plural, table } from "./terminal.ts";

const HOOKS_FAIL_OPEN =
  "A hook that fails or runs out of time stops nothing. Write what must hold as a rule.";

export function describeCheck(result: CheckResult): string {
  const { version, agents, skills, jobs, rules, trusted, problems } = result;
  const errors = errorsIn(problems).length;
  const warnings = problems.length > errors ? ` ${plural(problems.length - errors, "warning")}.` : "";
  const parts =
    errors > 0
      ? []
      : [
          table(
            ["agent", "tools"],
            agents.map(({ name, tools }) => [name, tools.join(", ") || "none"]),
          ),
          table(
            ["job", "stages"],
            jobs.map(({ name, stages }) => [name, stages.join(" → ")]),
          ),
          table(
            ["skill", "description"],
            skills.map(({ name, description }) => [name, oneLine(description, 100)]),
          ),
          rules.map(describeRule).join("\n"),
          table(
            ["trusted", "name", "runs outside the rules and the sandbox"],
            trusted.map(({ kind, name, what }) => [kind, name, what.replace(/\s*\n\s*/g, " ")]),
          ),
          trusted.some(({ kind }) => kind === "hook") ? HOOKS_FAIL_OPEN : "",
        ];
  const verdict =
    errors > 0
      ? `The harness has ${plural(errors, "error")}.`
      : `The harness is valid, at version ${version}.`;
  return paragraphs([...parts, problems.map(describeProblem).join("\n"), verdict + warnings]);
}

function describeRule({ strength, file, line, text, by, claudeCode }: CheckResult["rules"][number]): string {
  const details = [
    `${file}:${line}: ${oneLine(by)}`,
    ...(claudeCode ? [`In Claude Code it is ${claudeCode.strength}: ${claudeCode.by}`] : []),
  ];
  return [`${strength.padEnd(8)}  ${oneLine(text)}`, ...details].join(`\n${" ".repeat(10)}`);
}

export function describeDoctor({ checks }: DoctorResult): string {
  return checks.map(({ name, ok, text }) => `${ok ? "ok    " : "FAILED"}  ${name}: ${text}`).join("\n");
}
