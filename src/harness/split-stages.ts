import { readKeys } from "./keys.ts";
import { parseMarkdown, placeOf, type Section, type Stretch, sectionsOf, slice, walk } from "./markdown.ts";
import type { At, Problems } from "./problems.ts";
import { STAGE_KEYS } from "./stage-keys.ts";
import type { WrittenStage } from "./stages.ts";
import { parseYaml } from "./yaml.ts";

const DOER_LINE = /^\s*(agent|rubric|schema|review|approval|run|tool|writes):/m;

/** The keys of release 0.1.0. A later key is not added, since a sample that happens to have it must still load. */
const TELLING_KEYS =
  `agent run timeout tool args approval back-to reads rubric cite schema writes append overwrite checks
  attempts review passes unresolved when sandbox`.split(/\s+/);

/** A `##` section that opens with a yaml block is a stage. Any other belongs to the text above it. */
export function splitStages(
  body: Stretch,
  problems: Problems,
): { introduction: Stretch; written: WrittenStage[] } {
  const all = sectionsOf(body);
  const sections = all.filter(isStage);
  refuseStrayKeys(body, all, problems);
  const written = sections.map(({ title, at, nodes: [block] }, index): WrittenStage => {
    const name = title.replace(/\s+/g, "-");
    checkName(name, at, sections.slice(0, index), problems);
    const start: At = { file: at.file, line: (block ? placeOf(body, block).line : at.line) + 1 };
    const yaml = parseYaml(block?.type === "code" ? block.value : "", start, problems) ?? {
      data: {},
      at: () => start,
    };
    return {
      name,
      keys: readKeys(yaml, STAGE_KEYS, problems),
      instructions: slice(body, block?.position?.end.offset ?? 0, sections[index + 1]?.start),
    };
  });
  return { introduction: slice(body, 0, sections[0]?.start ?? 0), written };
}

function isStage({ nodes: [first] }: Section): boolean {
  return first?.type === "code" && /^ya?ml$/i.test(first.lang ?? "");
}

/** A review or an approval that slipped into the instructions above it would silently never run. */
function refuseStrayKeys(body: Stretch, sections: Section[], problems: Problems): void {
  const openings = sections.filter(isStage).map(({ nodes }) => nodes[0]?.position?.start.offset);
  const told = new Set<Section>();
  for (const node of body.text.includes(":") && /```|~~~|##/.test(body.text)
    ? walk(parseMarkdown(body))
    : []) {
    const offset = node.position?.start.offset ?? 0;
    if (openings.includes(offset)) continue;
    const section = sections.find(({ start, end }) => start <= offset && offset < end);
    const isBlock = node.type === "code" && /^(ya?ml)?$/i.test(node.lang ?? "") && hasStageKeys(node.value);
    if (section && !isStage(section)) {
      const words = node.type === "paragraph" ? body.text.slice(offset, node.position?.end.offset) : "";
      if (told.has(section) || !(isBlock || DOER_LINE.test(words))) continue;
      told.add(section);
      problems.error(
        section.at,
        `"${section.title}" has a stage's keys but is not a stage. Open it with a \`\`\`yaml block that holds them.`,
      );
    } else if (isBlock) {
      problems.error(
        placeOf(body, node),
        'This block has a stage\'s keys but opens no stage. Put a line such as "## review" (two # and a space) right above it, and start it with ```yaml. If it is only an example, start it with ```text.',
      );
    }
  }
}

/** It is enough if half of the keys are a stage's. So a misspelt key hides nothing, and a sample of other YAML passes. */
function hasStageKeys(text: string): boolean {
  const keys = text.match(/^[\w-]+(?=:)/gm) ?? [];
  return keys.length > 0 && keys.filter((key) => TELLING_KEYS.includes(key)).length * 2 >= keys.length;
}

function checkName(name: string, at: At, earlier: Section[], problems: Problems): void {
  if (name === "diff") {
    problems.error(at, 'In "reads", diff means what the run has changed. Rename this stage.');
  } else if (name in Object.prototype) {
    problems.error(at, `The name "${name}" is reserved. Rename this stage.`);
  } else if (!/^\p{L}[\p{L}\p{M}\p{N}_-]*$/u.test(name)) {
    problems.error(
      at,
      `A stage's name starts with a letter, and has only letters, digits, - and _. Rename "${name}".`,
    );
  } else if (earlier.some(({ title }) => title.replace(/\s+/g, "-") === name)) {
    problems.error(at, `Two stages are named "${name}". Rename one.`);
  }
}
