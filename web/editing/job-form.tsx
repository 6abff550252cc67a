import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Editing, partsOf, Rows, Select, Text, Tick } from "./controls.tsx";
import type { FieldForm, JobForm } from "./job-file.ts";

const FIELD: FieldForm = { name: "", type: "text", description: "", required: false, choices: [], each: [] };
const TYPES = Object.entries({
  text: "Text",
  number: "Number",
  date: "Date",
  boolean: "Yes or no",
  choice: "One of a list",
  each: "A list of records",
});

const WEEK = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const HOURLY = "0 * * * *";
/** Each is the last three fields of a cron expression. */
const DAYS: [string, string][] = [
  ["* * *", "Every day"],
  ["* * 1-5", "Every weekday"],
  ...WEEK.map((day, index): [string, string] => [`* * ${(index + 1) % 7}`, `Every ${day}`]),
  ["1 * *", "On the first of each month"],
];
const shares = (...percents: number[]): [string, string][] =>
  percents.map((each) => [`${each}%`, `${each}%`]);
const USUAL_TRUST = { agree: "90%", check: "10%" };
const ZONES = ["UTC", ...Intl.supportedValuesOf("timeZone")].map((zone): [string, string] => [zone, zone]);

export function Job(props: Editing<JobForm>): JSX.Element {
  const { value: stages, onChange } = partsOf(props)("stages");
  return (
    <div class="stack">
      {stages.map(({ name, fields }, index) => (
        <section key={name} class="stack">
          <h2>Fields{stages.length > 1 && ` of ${name}`}</h2>
          <Fields value={fields} onChange={(next) => onChange(stages.with(index, { name, fields: next }))} />
        </section>
      ))}
      <Schedule {...props} />
      {props.value.hasItems && <BlindChecks {...partsOf(props)("trust")} />}
    </div>
  );
}

function Fields({ isInner, ...props }: Editing<FieldForm[]> & { isInner?: boolean }): JSX.Element {
  return (
    <Rows
      noun={isInner ? "field of the record" : "field"}
      kind={isInner ? "inner stack" : "card stack"}
      nameOf={({ name }) => name}
      blank={FIELD}
      {...props}
    >
      {(row, remove) => {
        const part = partsOf(row);
        return (
          <>
            <div class="entries heading">
              <Text label="Name" {...part("name")} />
              <Select label="Type" options={isInner ? TYPES.slice(0, -1) : TYPES} {...part("type")} />
              <Tick label="Required" {...part("required")} />
              {remove}
            </div>
            <Text
              label="Description"
              kind="lines"
              isBare
              placeholder="What the model should look for (optional)"
              {...part("description")}
            />
            {row.value.type === "each" && <Fields isInner {...part("each")} />}
            {row.value.type === "choice" && (
              <Rows noun="choice" nameOf={({ text }) => text} blank={{ text: "" }} {...part("choices")}>
                {(choice, removeChoice) => (
                  <>
                    <Text label="Choice" isBare {...partsOf(choice)("text")} />
                    {removeChoice}
                  </>
                )}
              </Rows>
            )}
          </>
        );
      }}
    </Rows>
  );
}

function Schedule(props: Editing<JobForm>): JSX.Element {
  const part = partsOf(props);
  const { value: cron, onChange: setCron } = part("schedule");
  const [, minute = "0", hour = "9", days] = /^(\d+) (\d+) (.+)$/.exec(cron) ?? [];
  const isDaily = DAYS.some(([known]) => known === days);
  const [isTyped, setTyped] = useState(!isDaily && cron !== "" && cron !== HOURLY);
  const chosen = isTyped ? "typed" : (days ?? cron);
  function choose(choice: string): void {
    setTyped(choice === "typed");
    if (choice !== "typed")
      setCron(choice === "" || choice === HOURLY ? choice : `${minute} ${hour} ${choice}`);
  }
  return (
    <section class="card stack">
      <h2>When it runs by itself</h2>
      <div class="entries heading">
        <Select
          label="Schedule"
          options={[["", "None"], [HOURLY, "Every hour"], ...DAYS, ["typed", "Another…"]]}
          value={chosen}
          onChange={choose}
        />
        {isTyped && (
          <Text
            label="Minute, hour, day, month and weekday"
            placeholder="0 9 * * 1-5"
            {...part("schedule")}
          />
        )}
        {!isTyped && isDaily && (
          <Text
            label="At"
            kind="time"
            value={`${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`}
            onChange={(time) => time && setCron(`${time.split(":").map(Number).reverse().join(" ")} ${days}`)}
          />
        )}
        {cron && (
          <Select label="Time zone" options={[["", "The server's"], ...ZONES]} {...part("timezone")} />
        )}
      </div>
      {props.value.hasItems && <Tick label="Run it when a new item arrives" {...part("watch")} />}
      <p class="quiet small">A job runs by itself only while Pitwall is running.</p>
    </section>
  );
}

function BlindChecks({ value, onChange }: Editing<JobForm["trust"]>): JSX.Element {
  const select = (key: "agree" | "check", label: string, options: [string, string][]): JSX.Element | null =>
    value && (
      <Select
        {...{ label, options }}
        value={value[key] || USUAL_TRUST[key]}
        onChange={(share) => onChange({ ...value, [key]: share })}
      />
    );
  return (
    <section class="card stack">
      <h2>Blind checks</h2>
      <Tick
        label="Have me decide some results before I see their verdicts"
        value={value !== null}
        onChange={(isOn) => onChange(isOn ? USUAL_TRUST : null)}
      />
      {value && (
        <div class="entries heading">
          {select("check", "Share of results to check", shares(0, 5, 10, 25, 50, 100))}
          {select("agree", "Sure results must match mine", shares(70, 80, 90, 95))}
        </div>
      )}
      <p class="quiet small">From these decisions, Pitwall learns which results you need not read.</p>
    </section>
  );
}
