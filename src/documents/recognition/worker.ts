// The program of a thread. It has a build of its own, and other files import only its types.
// sharp is never loaded here: to end a thread in the middle of a native call can end the whole process.
import { parentPort } from "node:worker_threads";
import { Refusal } from "../limits.ts";
import { countHeic, decodeHeic } from "./heic.ts";
import { survey } from "./survey.ts";
import { readWords } from "./tesseract.ts";

type DrawPage = typeof import("../formats/pdf/draw-page.ts").drawPage;

const drawPage: DrawPage = async (...input) =>
  (await import("../formats/pdf/draw-page.ts")).drawPage(...input);

const tasks = { countHeic, decodeHeic, drawPage, survey, readWords };

export type Tasks = typeof tasks;
export type Reply = { value: unknown } | { refusal: string };

// Tesseract and libheif print remarks, and have no setting to stop that. This console is the thread's own.
console.log = console.warn = console.error = () => {};

parentPort?.on("message", async ({ name, input }: { name: keyof Tasks; input: unknown[] }) => {
  try {
    parentPort?.postMessage({ value: await Reflect.apply(tasks[name], undefined, input) });
  } catch (error) {
    // Any other error ends the thread, whose memory can no longer be trusted.
    if (!(error instanceof Refusal)) throw error;
    parentPort?.postMessage({ refusal: error.message });
  }
});
