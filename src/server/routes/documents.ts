// The documents of a result's item, and those that a run cites. A page is only ever sent as a picture that the server
// has drawn, and a file as bytes to save, so nothing in a document can run in a browser.
import * as z from "zod";
import { pageHeights, shownPage } from "../../documents/page-pictures.ts";
import { notFound } from "../../harness/pitwall-error.ts";
import { documentsOfSource, findCitation } from "../../results/citations.ts";
import { documentsOfItem, listDocuments, type OpenDocument, originalOf } from "../../results/documents.ts";
import { type Route, type RouteCall, route } from "../route.ts";

type Call = RouteCall<unknown, unknown>;

function routesUnder(base: string, whose: string, open: (call: Call) => Promise<OpenDocument[]>): Route[] {
  const common = { method: "get", role: "read" } as const;
  const fileOf = async (call: Call): ReturnType<typeof originalOf> =>
    originalOf(await open(call), Number(call.part("document")));
  const indexOf = (call: Call): number => Number(call.part("page")) - 1;
  return [
    route({
      ...common,
      path: `${base}/documents`,
      gives: "Documents",
      summary: `The documents of ${whose}, with their text. The routes below count them from 1.`,
      handle: async (call) => ({ documents: listDocuments(await open(call)) }),
    }),
    route({
      ...common,
      path: `${base}/documents/{document}/original`,
      gives: "application/octet-stream",
      summary: "The document's own file, to save",
      handle: async (call) =>
        bytesAs((await fileOf(call)).bytes, {
          "content-type": "application/octet-stream",
          "content-disposition": "attachment",
        }),
    }),
    route({
      ...common,
      path: `${base}/documents/{document}/pages`,
      gives: "Pages",
      summary: "The pages that can be drawn. Only a PDF or a picture has any.",
      async handle(call) {
        const { name, bytes, read } = await fileOf(call);
        return { heights: await pageHeights(name, bytes, read?.scans) };
      },
    }),
    route({
      ...common,
      path: `${base}/documents/{document}/pages/{page}`,
      gives: "image/jpeg",
      summary: "A picture of a page, counted from 1",
      async handle(call) {
        const { name, bytes, read } = await fileOf(call);
        const picture = await shownPage(name, bytes, read?.scans, indexOf(call));
        if (!picture) throw notFound(`${name} has no such page, or the page cannot be drawn.`);
        return bytesAs(picture, { "content-type": "image/jpeg" });
      },
    }),
    route({
      ...common,
      path: `${base}/documents/{document}/pages/{page}/words`,
      gives: "Words",
      summary: "Where each word of a page's text stands on its picture",
      async handle(call) {
        const { name, bytes, read } = await fileOf(call);
        if (!read?.pages[indexOf(call)]) throw notFound(`No such page of ${name} has been read.`);
        const { wordsOnPage } = await import("../../documents/places/words-on-page.ts");
        return { words: await wordsOnPage(name, bytes, read, indexOf(call)) };
      },
    }),
  ];
}

function bytesAs(bytes: Uint8Array, headers: Record<string, string>): Response {
  return new Response(bytes as Uint8Array<ArrayBuffer>, { headers });
}

export const DOCUMENTS: Route[] = [
  ...routesUnder("/results/{run}", "a result's item", ({ runtime, part }) =>
    documentsOfItem(runtime, part("run")),
  ).map((each): Route => ({ ...each, isBlindSafe: true })),
  route({
    method: "get",
    path: "/runs/{run}/citation",
    role: "read",
    gives: "Citation",
    summary: 'The passage that a "quotes" check found for the citation ["quote"](target)',
    query: z.strictObject({ quote: z.string().min(1), target: z.string().min(1) }),
    handle: ({ runtime, part, query }) => findCitation(runtime, part("run"), query),
  }),
  ...routesUnder("/runs/{run}/sources/{source}", "a cited source", ({ runtime, part }) =>
    documentsOfSource(runtime, part("run"), part("source")),
  ),
];
