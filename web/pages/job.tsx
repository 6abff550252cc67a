import type { JSX } from "preact";
import { type JobOutline, path } from "../api.ts";
import { Title } from "../parts/basics.tsx";
import { Standing } from "../parts/standing.tsx";
import { Starter } from "../parts/starter.tsx";
import { useMay } from "../session.ts";
import { heading } from "../words.ts";
import { Results } from "./results.tsx";
import { Trends } from "./trends.tsx";

export function Job({ job, tab }: { job: JobOutline; tab: string | undefined }): JSX.Element {
  const may = useMay("run");
  const mayEdit = useMay("edit");
  const { name } = job;
  const isTrends = tab === "trends";
  return (
    <>
      <Title text={heading(name)} />
      <Standing job={job} />
      <nav class="tabs" aria-label="This job">
        <a href={path`#/jobs/${name}`} aria-current={isTrends ? undefined : "page"}>
          Results
        </a>
        <a href={path`#/jobs/${name}/trends`} aria-current={isTrends ? "page" : undefined}>
          Trends
        </a>
        {mayEdit && <a href="#/harness/edit">Edit</a>}
      </nav>
      {isTrends ? (
        <Trends job={job} />
      ) : (
        <div class="stack">
          {may && <Starter job={job} />}
          <Results job={job} />
        </div>
      )}
    </>
  );
}
