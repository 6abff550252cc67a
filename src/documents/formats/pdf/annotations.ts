// What lies on top of a page and is no part of its own text: links, the fields of a form, and a reader's notes.
import { checkBox } from "../notation.ts";
import { type Box, boxOf } from "./geometry.ts";
import { numbersFrom, type Page, type Pdf, textFrom } from "./open-pdf.ts";

export interface Annotations {
  links: { box: Box; address: string }[];
  /** What was typed into fields or onto the page, a line for each. */
  typed: { text: string; place: Box }[];
  hasUnread: boolean;
}

/** The values of FPDF_ANNOT_…, FPDF_FORMFIELD_… and FPDF_ANNOT_FLAG_… in PDFium's headers. */
const [NOTE, LINK, FREE_TEXT, STAMP, INK, POPUP, ATTACHMENT, WIDGET] = [1, 2, 3, 13, 15, 16, 17, 20];
const [PUSH_BUTTON, CHECK_BOX, SIGNATURE] = [1, 2, 7];
const [HIDDEN, NO_VIEW] = [2, 32];

/** It also hides the icons of notes, which a reader can move aside, so that they cover no word when the page is drawn. */
export function annotationsOf({ handle: file, form }: Pdf, { api, handle }: Page): Annotations {
  const found: Annotations = { links: [], typed: [], hasUnread: false };
  const wide = (call: (buffer: number, size: number) => number): string =>
    textFrom(api, "utf16le", call).replace(/\r\n?/g, "\n").trim();

  function fieldText(widget: number): string {
    const type = api.FPDFAnnot_GetFormFieldType(form, widget);
    if (type === PUSH_BUTTON || type === SIGNATURE) return "";
    const name = wide((buffer, size) => api.FPDFAnnot_GetFormFieldName(form, widget, buffer, size));
    const value = wide((buffer, size) => api.FPDFAnnot_GetFormFieldValue(form, widget, buffer, size));
    if (type === CHECK_BOX && /^(Yes|On|Off|1|)$/.test(value))
      return `${name}: ${checkBox(!/^(Off|)$/.test(value))}`;
    // A list stores a code for each choice, and shows its label.
    const chosen = Array.from({ length: api.FPDFAnnot_GetOptionCount(form, widget) }, (_, index) => index)
      .filter((index) => api.FPDFAnnot_IsOptionSelected(form, widget, index))
      .map((index) =>
        wide((buffer, size) => api.FPDFAnnot_GetOptionLabel(form, widget, index, buffer, size)),
      );
    const shown = chosen.join(", ") || value;
    return shown === "" || shown === "Off" ? "" : `${name}: ${shown}`;
  }

  function read(annotation: number): void {
    const type = api.FPDFAnnot_GetSubtype(annotation);
    const contents = wide((buffer, size) =>
      api.FPDFAnnot_GetStringValue(annotation, "Contents", buffer, size),
    );
    const box = boxOf(numbersFrom(api, "float", 4, (to) => api.FPDFAnnot_GetRect(annotation, to)));
    if (type === LINK) {
      const action = api.FPDFLink_GetAction(api.FPDFAnnot_GetLink(annotation));
      const address = textFrom(api, "utf8", (buffer, size) =>
        api.FPDFAction_GetURIPath(file, action, buffer, size),
      );
      if (address) found.links.push({ box, address });
    } else if (type === WIDGET) found.typed.push({ text: fieldText(annotation), place: box });
    else if (type === FREE_TEXT) found.typed.push({ text: contents, place: box });
    else if (type !== POPUP) found.hasUnread ||= contents !== "" || [STAMP, INK, ATTACHMENT].includes(type);
    if (type === NOTE || type === ATTACHMENT) api.FPDFAnnot_SetFlags(annotation, HIDDEN);
  }

  for (let index = 0; index < api.FPDFPage_GetAnnotCount(handle); index++) {
    const annotation = api.FPDFPage_GetAnnot(handle, index);
    if (!(api.FPDFAnnot_GetFlags(annotation) & (HIDDEN | NO_VIEW))) read(annotation);
    api.FPDFPage_CloseAnnot(annotation);
  }
  const once = new Map(found.typed.map((each) => [each.text, each]));
  return { ...found, typed: [...once.values()].filter(({ text }) => text !== "") };
}
