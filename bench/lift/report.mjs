import { seeded } from "./seeded.mjs";

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const share = ({ outcomes }) => mean(outcomes.map((outcome) => (outcome === "right" ? 100 : 0)));

/** The mean, with a 95% bootstrap interval over cases. */
export function estimate(values) {
  const { pick } = seeded(1234567);
  const means = Array.from({ length: 4000 }, () => mean(values.map(() => pick(values)))).sort(
    (a, b) => a - b,
  );
  return { mean: mean(values), low: means[100], high: means[3899] };
}

function shown(values, unit) {
  const { mean, low, high } = estimate(values);
  return `${mean.toFixed(0)}${unit} (${low.toFixed(0)} to ${high.toFixed(0)})`;
}

export function report(results) {
  const lines = [];
  for (const [kind, sides] of groups(results, "kind").map(([kind, own]) => [kind, groups(own, "side")])) {
    for (const [side, own] of sides) {
      const outcomes = groups(
        own.flatMap(({ outcomes }) => outcomes.map((outcome) => ({ outcome }))),
        "outcome",
      );
      const each = (value) => mean(own.map(value)).toFixed(0);
      const isTimed = own.every(({ seconds }) => seconds !== undefined);
      lines.push(
        `${kind}, ${side}: ${shown(own.map(share), "%")} right, over ${own.length} cases`,
        `  ${outcomes.map(([outcome, all]) => `${outcome}: ${all.length}`).join("; ")}`,
        `  a case: ${each(({ input }) => input)} tokens in, ${each(({ output }) => output)} out${isTimed ? `, ${each(({ seconds }) => seconds)} s` : ""}`,
      );
    }
    const { plain = [], pitwall = [] } = Object.fromEntries(sides);
    const gains = pitwall.flatMap((ours) =>
      plain.filter(({ id }) => id === ours.id).map((theirs) => share(ours) - share(theirs)),
    );
    if (gains.length > 0) lines.push(`${kind}, lift: ${shown(gains, " points")}, over ${gains.length} pairs`);
  }
  return lines.join("\n");
}

function groups(rows, key) {
  const names = [...new Set(rows.map((row) => row[key]))].sort();
  return names.map((name) => [name, rows.filter((row) => row[key] === name)]);
}
