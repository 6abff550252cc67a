// The harness: its jobs as diagrams, its rules by strength, and its versions.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type JobOutline, type Overview, path, type StageOutline } from "../api.ts";
import { useApi } from "../live.ts";
import { Await, Badge, List, Title } from "../parts/basics.tsx";
import { WithDiff } from "../parts/text.tsx";
import { count, heading, when } from "../words.ts";

const STRENGTHS = {
  enforced: "Code holds these, whatever a model does.",
  partial: "Code holds these, but there is a way round.",
  judged: "A second model looks for breaches, and may miss one.",
  advisory: "The model is told these, and nothing checks them.",
};
const OWES = {
  text: "",
  json: "Owes data of a fixed shape",
  fields: "Owes a quote for each value",
  scorecard: "Owes a quote for each score",
  findings: "Reviews",
};

export function Harness(): JSX.Element {
  return (
    <>
      <Title text="Harness" />
      <Await of={useApi<Overview>("/harness", "harness")}>
        {({ jobs, rules, agents, versions, version, problems }) => (
          <div class="stack">
            <List
              title="Warnings"
              texts={problems.map(({ file, line, message }) => `${file}:${line}: ${message}`)}
            />
            {jobs.map((job) => (
              <Diagram key={job.name} job={job} />
            ))}
            <section class="card">
              <h2>Rules</h2>
              {rules.length === 0 && <p class="quiet">This harness states none.</p>}
              {Object.entries(STRENGTHS).map(([strength, meaning]) => {
                const own = rules.filter((rule) => rule.strength === strength);
                return (
                  own.length > 0 && (
                    <div key={strength} class="criterion">
                      <h3 class="row">
                        <Badge text={strength} />
                        <span class="quiet">{meaning}</span>
                      </h3>
                      <ul>
                        {own.map(({ text, by, file, line }) => (
                          <li key={`${file}${line}${text}`}>
                            {text}{" "}
                            <span class="quiet small">
                              {strength !== "advisory" && `${by} · `}
                              {file}:{line}
                            </span>
                          </li>
                        ))}
                      </ul>
                    </div>
                  )
                );
              })}
            </section>
            <List
              title="Agents"
              texts={agents.map(
                ({ name, description, tools }) =>
                  `${name}: ${description} Tools: ${tools.join(", ") || "none"}.`,
              )}
            />
            <section class="card">
              <h2>Versions</h2>
              {!versions.some((each) => each.version === version) && (
                <p class="quiet">{version.slice(0, 8)} is in use, and has had no run yet.</p>
              )}
              {versions.map((each) => (
                <Version key={each.version} {...each} isInUse={each.version === version} />
              ))}
            </section>
          </div>
        )}
      </Await>
    </>
  );
}

function Diagram({ job }: { job: JobOutline }): JSX.Element {
  const { name, description, items, schedule, watch, stages } = job;
  const starts = [
    schedule && `${schedule.words}${schedule.timezone ? ` (${schedule.timezone})` : ""}`,
    watch && "When an item arrives",
  ].filter(Boolean);
  return (
    <section class="card">
      <h2>
        <a href={path`#/jobs/${name}`}>{heading(name)}</a>
      </h2>
      <p class="quiet">{description}</p>
      <ol class="flow">
        <li class="start">
          <strong>{items ? `Each new item of ${items}` : "Start"}</strong>
          {(starts.length > 0 ? starts : ["When someone runs it"]).map((text) => (
            <span key={text}>{text}</span>
          ))}
        </li>
        {stages.map((stage) => (
          <Stage key={stage.name} stage={stage} />
        ))}
      </ol>
    </section>
  );
}

function Stage({
  stage: { name, kind, by, owes, writes, checks, when: condition, backTo },
}: {
  stage: StageOutline;
}): JSX.Element {
  const doer = {
    agent: by ? `Agent ${by}` : "An agent",
    run: `Command: ${by}`,
    tool: `Tool ${by}`,
    approval: "A person approves",
  }[kind];
  const facts = [
    doer,
    OWES[owes],
    writes && `Writes ${writes}`,
    checks.length > 0 && `${count(checks.length, "check")} by code`,
    condition && `Only if ${condition}`,
  ];
  return (
    <li class={kind}>
      <strong>{name}</strong>
      {facts.map((text) => text && <span key={text}>{text}</span>)}
      {backTo && <span class="back">← may send it back to {backTo}</span>}
    </li>
  );
}

function Version({
  version,
  since,
  isInUse,
}: Overview["versions"][number] & { isInUse: boolean }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <code>{version.slice(0, 8)}</code> <span class="quiet">since {when(since)}</span>{" "}
        {isInUse && <Badge text="in use" tone="good" />}
      </summary>
      {isOpen && <Changes version={version} />}
    </details>
  );
}

function Changes({ version }: { version: string }): JSX.Element {
  return (
    <Await of={useApi<{ files: string[]; diff: string }>(path`/versions/${version}`, "nothing")}>
      {({ files, diff }) => <WithDiff text={diff || `The first version: ${files.join(", ")}.`} />}
    </Await>
  );
}
