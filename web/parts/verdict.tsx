// What a person says of a result: their own decision, and a disagreement that the harness should learn from.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { path, post, type RunResult, type Sheet } from "../api.ts";
import { useMay, useSession } from "../session.ts";
import { choicesToDecide, isUnderWay } from "../values.ts";
import { heading, when } from "../words.ts";
import { Fault, submitted, useAction } from "./basics.tsx";
import type { SheetProps } from "./sheet/use-sheet.ts";
import { useShortcuts } from "./shortcuts.tsx";

/** With `hasShortcuts`, the keys 1 to 9 decide. */
export function Verdict({
  sheet,
  update,
  hasShortcuts,
}: SheetProps & { hasShortcuts?: boolean }): JSX.Element {
  const { run, decisions, replaced } = sheet;
  const { me } = useSession();
  const may = useMay("decide") && !replaced && !isUnderWay(sheet);
  const action = useAction();
  const form = useRef<HTMLFormElement>(null);
  const [isDisagreeing, setDisagreeing] = useState(false);
  const verdicts = choicesToDecide(sheet.verdicts);
  const last = decisions.at(-1);
  const decide = submitted(({ verdict, note }, own) =>
    action.start(async () => {
      update(await post<Sheet>(path`/results/${run}/decisions`, { verdict, note, seen: decisions.length }));
      own.reset();
    }),
  );
  const press = (at: number) => () =>
    form.current?.querySelectorAll<HTMLButtonElement>("[name=verdict]")[at]?.click();
  useShortcuts(hasShortcuts ? Object.fromEntries(verdicts.map((_, at) => [at + 1, press(at)])) : {});
  return (
    <section class="card stack verdict" aria-label="A person's decision">
      <div role="status">
        {decisions.toReversed().map(({ verdict, by, at, note }, index) => (
          <p key={at + by} class={index > 0 ? "quiet" : ""}>
            <strong>{heading(verdict)}</strong>, by {by} on {when(at)}
            {note && `: ${note}`}
          </p>
        ))}
        {!may && !isUnderWay(sheet) && !last && <p class="quiet">Nobody has decided yet.</p>}
        {isUnderWay(sheet) && (
          <p>
            {sheet.status === "waiting"
              ? "This waits for a person before it goes on. "
              : "This is still running. "}
            <a href={path`#/runs/${run}`}>{sheet.status === "waiting" ? "See what it asks" : "Follow it"}</a>
          </p>
        )}
      </div>
      {may && (
        <form ref={form} class="row" onSubmit={decide}>
          <h2>{last && last.by !== me.name ? "Decide in their place" : "Your decision"}</h2>
          <textarea name="note" class="grow" rows={1} aria-label="Note" placeholder="A note, if you wish" />
          <div class="row choices">
            {verdicts.map((verdict) => (
              <button
                key={verdict}
                type="submit"
                name="verdict"
                value={verdict}
                aria-pressed={last?.by === me.name && last.verdict === verdict}
              >
                {heading(verdict)}
              </button>
            ))}
            {(sheet.verdict ?? sheet.total) !== null && (
              <button
                type="button"
                class="plain link"
                aria-expanded={isDisagreeing}
                onClick={() => setDisagreeing(!isDisagreeing)}
              >
                I disagree
              </button>
            )}
          </div>
        </form>
      )}
      {may && isDisagreeing && <Disagreement run={run} />}
      <Fault text={action.error} />
    </section>
  );
}

function Disagreement({ run }: { run: string }): JSX.Element {
  const action = useAction();
  const disagree = submitted(({ feedback }) =>
    action.start(async () => {
      location.hash = path`#/runs/${(await post<RunResult>(path`/results/${run}/calibrate`, { feedback })).run}`;
    }),
  );
  if (useSession().harness.scripted)
    return (
      <p class="notice">
        With a real model, you would say why, and it would draft a rule from your words. This is a scripted
        demo, which has only prepared replies. You can still decide, and correct a score.
      </p>
    );
  return (
    <form class="stack" onSubmit={disagree}>
      <label>
        What should the verdict be, and why?
        <textarea name="feedback" rows={3} required />
      </label>
      <p class="quiet">
        A rule is drafted from this and tried on earlier items. Nothing changes until someone accepts it.
      </p>
      <div class="row">
        <button type="submit" class="main" aria-disabled={action.isBusy}>
          Propose a rule
        </button>
      </div>
      <Fault text={action.error} />
    </form>
  );
}
