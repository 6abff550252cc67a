import type { Attempt } from "../document.ts";
import { linkText } from "../formats/notation.ts";
import { type OfficeFile, type Relationship, readOffice, targetOf } from "../formats/office-zip.ts";
import { child, childrenOf, isOn, parseXml } from "../formats/xml.ts";
import { Refusal } from "../limits.ts";
import { fieldsOf, type Headed, type Row, type Table, tableOf, withHeader } from "./table.ts";
import { builtInFormat, numberWriter } from "./xlsx-numbers.ts";
import {
  type CellText,
  isTrue,
  readSheet,
  type Shared,
  type Sheet,
  type SheetRow,
  textIn,
  unzipSheet,
} from "./xlsx-sheet.ts";

/** The table on the named sheet, or else on the only sheet that is shown and has data. */
export function readWorkbook(
  bytes: Uint8Array,
  key: string | undefined,
  name: string | undefined,
): Promise<Attempt<Table>> {
  return readOffice(bytes, "xlsx", async (file) => {
    const [sheet, ...others] = await usedSheets(file, name);
    if (others.length > 0)
      throw new Refusal(`Several sheets have data. Set \`sheet\` to one of ${listed([sheet, ...others])}.`);
    return tableOn(sheet, key);
  });
}

/** The table on each sheet that is shown and has data. */
export function readSheets(bytes: Uint8Array): Promise<Attempt<(Table & { name: string })[]>> {
  return readOffice(bytes, "xlsx", async (file) =>
    (await usedSheets(file, undefined)).map((sheet) => ({ ...tableOn(sheet, undefined), name: sheet.name })),
  );
}

function tableOn(sheet: Sheet, key: string | undefined): Table {
  const headed = withHeader(sheet.rows, key);
  if (!headed.ok) throw new Refusal(headed.problem);
  repeatMerged(sheet, headed.value.body);
  const hidden = headed.value.names.filter(
    (column, index) => column && sheet.hiddenColumns.some(([first, last]) => first <= index && index <= last),
  );
  const unseen = hidden.length > 0 ? new Map(hidden.map((column) => [column, null])) : undefined;
  return tableOf(headed.value, (row) => rowOf(row, headed.value, unseen));
}

const listed = (some: { name: string }[]): string => some.map((sheet) => `"${sheet.name}"`).join(", ");

async function usedSheets(file: OfficeFile, name: string | undefined): Promise<[Sheet, ...Sheet[]]> {
  const main = targetOf(await file.relationships(""), "officeDocument") ?? "xl/workbook.xml";
  const [workbook, related] = [await file.tree(main), await file.relationships(main)];
  if (workbook.name !== "workbook") throw new Error("The main part is not a workbook.");
  const sheets = childrenOf(child(workbook, "sheets"), "sheet").flatMap(({ attributes }) => {
    const { name = "", id = "", state = "visible" } = attributes;
    const part = related.get(id);
    return part?.type === "worksheet" ? { name, path: part.target, isShown: state === "visible" } : [];
  });

  // A spreadsheet does not tell the names of its sheets apart by case.
  const wanted = sheets.filter((each) =>
    name === undefined ? each.isShown : each.name.trim().toLowerCase() === name.trim().toLowerCase(),
  );
  if (name !== undefined && wanted.length === 0)
    throw new Refusal(`There is no sheet "${name}". Set \`sheet\` to one of ${listed(sheets)}.`);

  const parts = await Promise.all(wanted.map((sheet) => unzipSheet(file, sheet)));
  const shared = await sharedBy(
    file,
    related,
    isTrue(child(workbook, "workbookPr")?.attributes.date1904) ? 1904 : 1900,
  );
  const read = await Promise.all(parts.map((part) => readSheet(file, part, shared)));
  const [first, ...others] = read.filter(({ rows }) => rows.length > 0);
  if (first) return [first, ...others];
  const hidden = sheets.filter(({ isShown }) => !isShown);
  const remedy =
    hidden.length > 0
      ? `To read a hidden sheet, set \`sheet\` to one of ${listed(hidden)}.`
      : "Give it a header row that names its columns.";
  throw new Refusal(`The table is empty. ${remedy}`);
}

async function sharedBy(
  file: OfficeFile,
  related: Map<string, Relationship>,
  since: 1900 | 1904,
): Promise<Shared> {
  const [stringsPath, stylesPath] = [targetOf(related, "sharedStrings"), targetOf(related, "styles")];
  const strings: CellText[] = [];
  // Some programs name a part that they do not write.
  if (stringsPath && file.has(stringsPath))
    parseXml(
      await file.source(stringsPath),
      (element) => element.name === "si" && strings.push(textIn(element)) > 0,
    );

  const root = stylesPath && file.has(stylesPath) ? await file.tree(stylesPath) : undefined;
  const fonts = childrenOf(child(root, "fonts"), "font");
  const formats = new Map(
    childrenOf(child(root, "numFmts"), "numFmt").map(({ attributes }) => [
      attributes.numFmtId,
      attributes.formatCode,
    ]),
  );
  const styles = childrenOf(child(root, "cellXfs"), "xf").map(({ attributes: { numFmtId, fontId } }) => ({
    write: numberWriter(formats.get(numFmtId) ?? builtInFormat(Number(numFmtId)), since),
    isStruck: isOn(child(fonts[Number(fontId)], "strike")),
  }));
  return {
    strings,
    styles: styles.length > 0 ? styles : [{ write: numberWriter("General", since), isStruck: false }],
  };
}

/** A cell that is merged over several rows is stored in the first, and a reader takes it for each of them. */
function repeatMerged({ merged }: Sheet, body: SheetRow[]): void {
  const places = new Map(merged.length > 0 ? body.map(({ line }, place) => [line, place]) : []);
  for (const { column, first, last } of merged) {
    const start = places.get(first) ?? body.length;
    const value = body[start]?.standing?.get(column) ?? body[start]?.cells[column];
    for (let place = start + 1, row = body[place]; value && row && row.line <= last; row = body[++place])
      row.cells[column] = value;
  }
}

function rowOf(
  { line, cells, standing, links, gaps }: SheetRow,
  { names, keyAt }: Headed<SheetRow>,
  unseen: Row["seen"],
): Row {
  const left = standing ? cells.map((cell, index) => standing.get(index) ?? cell) : cells;
  const row: Row = { line, fields: fieldsOf(names, left) };
  if (standing && (standing.get(keyAt) === "" || !left.some(Boolean)))
    row.fault = {
      problem: `Line ${line} is struck out. Delete the row, or remove the stroke.`,
      source: JSON.stringify(cells),
    };
  if (gaps) row.gaps = [...gaps];
  const linked = [...(links ?? [])].map(
    ([index, address]) => [names[index] ?? "", linkText(left[index] ?? "", address)] as const,
  );
  if (links || unseen) row.seen = links ? new Map([...linked, ...(unseen ?? [])]) : unseen;
  return row;
}
