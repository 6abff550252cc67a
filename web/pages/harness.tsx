// The harness: its jobs as diagrams, its rules by strength, and the tabs that change it.
import type { JSX } from "preact";
import { type JobOutline, path, type StageOutline } from "../api.ts";
import { Editor } from "../editing/editor.tsx";
import { Badge, Empty, List, Title } from "../parts/basics.tsx";
import { useMay, useSession } from "../session.ts";
import { count, heading } from "../words.ts";
import { Keys } from "./keys.tsx";
import { People } from "./people.tsx";
import { Versions } from "./versions.tsx";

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

export function Harness({ tab = "", file }: { tab?: string; file?: string }): JSX.Element {
  const tabs: Record<string, JSX.Element> = useMay("edit")
    ? {
        "": <Outline />,
        edit: <Editor file={file} />,
        versions: <Versions />,
        keys: <Keys />,
        people: <People />,
      }
    : { "": <Outline />, versions: <Versions /> };
  return (
    <>
      <Title text="Harness" />
      <nav class="tabs" aria-label="The harness">
        {Object.keys(tabs).map((name) => (
          <a key={name} href={`#/harness/${name}`} aria-current={name === tab ? "page" : undefined}>
            {heading(name || "overview")}
          </a>
        ))}
      </nav>
      {Object.hasOwn(tabs, tab) ? (
        tabs[tab]
      ) : (
        <Empty title="There is no such page for you">Editing needs the role "edit".</Empty>
      )}
    </>
  );
}

function Outline(): JSX.Element {
  const { jobs, rules, agents, problems } = useSession().harness;
  return (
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
          ({ name, description, tools }) => `${name}: ${description} Tools: ${tools.join(", ") || "none"}.`,
        )}
      />
    </div>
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
