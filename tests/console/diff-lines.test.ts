import { expect, test } from "vitest";
import { linesOfDiff } from "../../web/diff-lines.ts";

test("a diff's headers are put into words, and a changed line that looks like one is still a change", () => {
  const diff = [
    "--- /dev/null\n+++ outbox/a b.md\n@@ -0,0 +1,1 @@\n+Dear Ada,",
    "--- query.sql\n+++ query.sql\n@@ -7,2 +8,2 @@\n--- old\n+++ new\n kept",
    "--- gone.md\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-Bye.\n",
  ];
  expect(linesOfDiff(diff.join("\n")).map(({ tone, text }) => `${tone}|${text}`)).toEqual([
    "file|New file: outbox/a b.md",
    "added|+Dear Ada,",
    "file|query.sql",
    "place|From line 8",
    "removed|--- old",
    "added|+++ new",
    "| kept",
    "file|Removed file: gone.md",
    "removed|-Bye.",
  ]);
});
