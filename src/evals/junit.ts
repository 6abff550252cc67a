// An eval as JUnit XML, which CI servers show. A case passes only if each of its repeats did.

import { JUNIT_START } from "../rehearsal/is-junit.ts";
import type { EvalReport } from "./evaluate.ts";

/** Without a report it holds one error, so that an eval which did not finish never reads as passed. */
export function junitOf(report: EvalReport | null): string {
  if (!report)
    return suite(1, 0, 1, '    <testcase name="eval"><error message="It did not finish."/></testcase>\n');
  const { cases, repeats } = report;
  const tests = cases.map(({ name, passed, problems, seconds }) => {
    const failure =
      passed < repeats
        ? `<failure message="Passed ${passed} of ${repeats} repeats.">${escaped(problems.join("\n"))}</failure>`
        : "";
    const job = name.slice(0, name.lastIndexOf("/"));
    return `    <testcase classname="${escaped(job)}" name="${escaped(name)}" time="${seconds.toFixed(3)}">${failure}</testcase>\n`;
  });
  return suite(cases.length, cases.filter(({ passed }) => passed < repeats).length, 0, tests.join(""));
}

function suite(tests: number, failures: number, errors: number, body: string): string {
  return `${JUNIT_START}  <testsuite name="cases" tests="${tests}" failures="${failures}" errors="${errors}">\n${body}  </testsuite>\n</testsuites>\n`;
}

/** XML has no way to write a control character. */
function escaped(text: string): string {
  return text
    .replace(/[^\P{Cc}\n\t]|[\p{Cs}\ufffe\uffff]/gu, "�")
    .replace(/[<>&"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
