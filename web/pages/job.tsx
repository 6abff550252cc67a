import type { JSX } from "preact";
import { type JobOutline, path } from "../api.ts";
import { Title } from "../parts/basics.tsx";
import { Standing } from "../parts/standing.tsx";
import { Starter } from "../parts/starter.tsx";
import { useMay } from "../session.ts";
import { heading } from "../words.ts";
import { Agreement } from "./agreement.tsx";
import { Results } from "./results.tsx";
import { Trends } from "./trends.tsx";

export function Job({ job, tab }: { job: JobOutline; tab: string | undefined }): JSX.Element {
  const may = useMay("run");
  const mayEdit = useMay("edit");
  const { name } = job;
  const others = { trends: Trends, ...(job.items && job.choices.length > 0 && { agreement: Agreement }) };
  const [chosen, Other] = Object.entries(others).find(([each]) => each === tab) ?? [];
  return (
    <>
      <Title text={heading(name)} />
      <Standing job={job} />
      <nav class="tabs" aria-label="This job">
        <a href={path`#/jobs/${name}`} aria-current={chosen ? undefined : "page"}>
          Results
        </a>
        {Object.keys(others).map((each) => (
          <a
            key={each}
            href={path`#/jobs/${name}/${each}`}
            aria-current={each === chosen ? "page" : undefined}
          >
            {heading(each)}
          </a>
        ))}
        {mayEdit && <a href="#/harness/edit">Edit</a>}
      </nav>
      {Other ? (
        <Other job={job} />
      ) : (
        <div class="stack">
          {may && <Starter job={job} />}
          <Results job={job} />
        </div>
      )}
    </>
  );
}
