import type { JSX } from "preact";
import { type Editing, partsOf, Rows, Text } from "./controls.tsx";
import type { CriterionForm, Row, RubricForm } from "./rubric-file.ts";

const ROW: Row = { name: "", text: "" };
const CRITERION: CriterionForm = {
  ...{ title: "", about: "", weight: "", must: "" },
  levels: ["1", "3", "5"].map((name) => ({ name, text: "" })),
};
const nameOf = ({ name }: Row): string => name;

export function Rubric(props: Editing<RubricForm>): JSX.Element {
  const part = partsOf(props);
  const totalAt = (pick: typeof Math.max): number =>
    props.value.criteria.reduce(
      (sum, { levels, weight }) =>
        sum + Number(weight || 1) * pick(...levels.map(({ name }) => Number(name))),
      0,
    );
  const [least, most] = [totalAt(Math.min), totalAt(Math.max)];
  return (
    <div class="stack">
      <section class="card">
        <h2>Verdicts</h2>
        <p class="quiet">
          An item gets the highest verdict that its total reaches.{" "}
          {Number.isFinite(least + most) &&
            `Totals run from ${least.toLocaleString()} to ${most.toLocaleString()}.`}
        </p>
        <Rows noun="verdict" nameOf={nameOf} blank={ROW} {...part("verdicts")}>
          {(row, remove) => (
            <>
              <Text label="Verdict" isBare {...partsOf(row)("name")} />
              <span class="quiet word">from</span>
              <Text label="Lowest total" kind="number" isBare {...partsOf(row)("text")} />
              {remove}
            </>
          )}
        </Rows>
      </section>
      <h2>Criteria</h2>
      <Rows
        noun="criterion"
        kind="card stack"
        nameOf={({ title }) => title}
        blank={CRITERION}
        {...part("criteria")}
      >
        {(row, remove) => <Criterion {...row} remove={remove} />}
      </Rows>
      <section class="card">
        <h2>Notes</h2>
        <p class="quiet">The model writes these down about each item. They are not scored.</p>
        <Rows noun="note" nameOf={nameOf} blank={ROW} {...part("notes")}>
          {(row, remove) => (
            <>
              <Text label="Name" isBare {...partsOf(row)("name")} />
              <Text label="What to note" kind="lines" isBare {...partsOf(row)("text")} />
              {remove}
            </>
          )}
        </Rows>
      </section>
      <section class="card">
        <Text
          label="What the model should know before it scores"
          kind="lines"
          placeholder="Optional"
          {...part("introduction")}
        />
      </section>
    </div>
  );
}

function Criterion({ remove, ...props }: Editing<CriterionForm> & { remove: JSX.Element }): JSX.Element {
  const part = partsOf(props);
  return (
    <>
      <div class="entries heading">
        <Text label="Criterion" {...part("title")} />
        <Text label="Weight" kind="number" placeholder="1" {...part("weight")} />
        <Text label="Must reach" kind="number" placeholder="Any" {...part("must")} />
        {remove}
      </div>
      <Text
        label="Guidance"
        kind="lines"
        isBare
        placeholder="Guidance for this criterion (optional)"
        {...part("about")}
      />
      <Rows noun="level" nameOf={nameOf} blank={ROW} {...part("levels")}>
        {(row, removeLevel) => (
          <>
            <Text label="Score" kind="number" isBare {...partsOf(row)("name")} />
            <Text
              label="What earns it"
              kind="lines"
              isBare
              placeholder="What earns this score"
              {...partsOf(row)("text")}
            />
            {removeLevel}
          </>
        )}
      </Rows>
      {props.value.must && (
        <p class="quiet small">
          Below {props.value.must} here, an item gets the lowest verdict, whatever its total.
        </p>
      )}
    </>
  );
}
