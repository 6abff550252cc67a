// The values that a stage with `fields` or a `schema` has given. A field has a quote, which leads to its place.
import type { JSX } from "preact";
import type { Sheet } from "../../api.ts";
import { labelOf, valueAsText } from "../../values.ts";
import { heading } from "../../words.ts";
import { Badge, Scroller } from "../basics.tsx";
import { Value } from "../output.tsx";
import { Correction } from "./correction.tsx";
import { QuoteButton, type Showing } from "./quote.tsx";
import { Basis } from "./trust.tsx";
import type { SheetProps } from "./use-sheet.ts";

type Column = Sheet["columns"][number];
type Props = SheetProps & Showing & { column: Column };

/** Returns the columns of each stage that has given values, by the stage's name. */
export function fieldsByStage({ columns, values }: Sheet): [stage: string, columns: Column[]][] {
  const fields = columns.filter(({ source }) => source === "field" || source === "schema");
  return [...new Set(fields.map(({ stage }) => stage ?? ""))]
    .map((name): [string, Column[]] => [name, fields.filter(({ stage }) => stage === name)])
    .filter(([, own]) => own.some(({ name, source }) => source === "field" || values[name] !== null));
}

export function Fields({
  title,
  stage,
  columns,
  ...rest
}: SheetProps & Showing & { title: string; stage: string; columns: Column[] }): JSX.Element {
  return (
    <section class="card scores">
      <header class="row">
        <h2 class="grow">{title}</h2>
        {Object.values(rest.sheet.evidence).some(({ recognised }) => recognised) && (
          <Badge text="read from a scan" />
        )}
        <Basis sheet={rest.sheet} stage={stage} />
      </header>
      {columns.map((column) => (
        <div key={column.name} class="criterion">
          {column.each ? <Records column={column} {...rest} /> : <Field column={column} {...rest} />}
        </div>
      ))}
    </section>
  );
}

function Field({ column, sheet, update, ...showing }: Props): JSX.Element {
  const { name, isVerdict } = column;
  const [value, label] = [sheet.values[name], labelOf({ ...column, title: column.key })];
  const quote = Object.hasOwn(sheet.evidence, name) ? sheet.evidence[name] : undefined;
  const isWhole = typeof value === "object" && value !== null;
  // A value that is its quote, word for word, is shown only once.
  const isQuoted = quote?.text === value;
  function shown(): JSX.Element | string {
    if (quote && isQuoted)
      return (
        <QuoteButton quote={quote} {...showing}>
          {quote.text}
        </QuoteButton>
      );
    if (value === null) return <span class="quiet">None</span>;
    return isWhole ? <Value of={value} /> : valueAsText(value);
  }
  return (
    <>
      <div class="row field">
        <h3 class="quiet">{label}</h3>
        <div class="grow prose">
          {shown()} {quote?.ambiguous && <Badge text="has two meanings" tone="warn" />}
        </div>
        {/* A person's own value for the verdict is their decision. */}
        {!isWhole && !isVerdict && <Correction {...{ sheet, update, column, label, value }} path={name} />}
      </div>
      {quote && !isQuoted && <QuoteButton quote={quote} {...showing} />}
    </>
  );
}

function Records({ column, sheet, update, ...showing }: Props): JSX.Element {
  const { name, source, each = [] } = column;
  const [value, label] = [sheet.values[name], labelOf({ ...column, title: column.key })];
  const records: Record<string, unknown>[] = Array.isArray(value) ? value : [];
  function cell(record: Record<string, unknown>, index: number, inner: (typeof each)[number]): JSX.Element {
    const path = `${name}.${index}.${inner.name}`;
    const [own, quote] = [record?.[inner.name] ?? null, sheet.evidence[path]];
    return (
      <td key={inner.name}>
        <div class="row tight">
          {quote ? (
            <QuoteButton quote={quote} {...showing}>
              {valueAsText(own)}
            </QuoteButton>
          ) : (
            valueAsText(own)
          )}
          {quote?.ambiguous && <Badge text="has two meanings" tone="warn" />}
          {(own === null || typeof own !== "object") && (
            <Correction
              {...{ sheet, update, path }}
              column={{ ...inner, source }}
              label={`${label} ${index + 1}, ${inner.name}`}
              value={own}
            />
          )}
        </div>
      </td>
    );
  }
  return (
    <>
      <h3 class="quiet">{label}</h3>
      {records.length === 0 ? (
        <p class="quiet">None</p>
      ) : (
        <Scroller label={label} kind="records">
          <table>
            <thead>
              <tr>
                {each.map((inner) => (
                  <th key={inner.name} scope="col">
                    {heading(inner.name)}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {records.map((record, index) => (
                <tr key={index}>{each.map((inner) => cell(record, index, inner))}</tr>
              ))}
            </tbody>
          </table>
        </Scroller>
      )}
    </>
  );
}
