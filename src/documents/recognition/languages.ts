// Where the data of each language is found. Nothing is ever downloaded.
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { type Attempt, failure, success } from "../document.ts";

/** The path of a language's data: as installed for the harness in `folder`, or else beside Pitwall. */
export function languageData(code: string, folder: string): Attempt<string> {
  const name = `@tesseract.js-data/${code}`;
  for (const from of [resolve(folder, "HARNESS.md"), import.meta.url]) {
    try {
      return success(createRequire(from).resolve(`${name}/4.0.0_best_int/${code}.traineddata.gz`));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "MODULE_NOT_FOUND") throw error;
    }
  }
  return failure(
    `The data for recognising scans in the language ${code} is not installed. In the harness folder, run: npm install ${name}`,
  );
}
