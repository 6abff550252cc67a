import { posix } from "node:path";
import type { ContextFile } from "./harness.ts";
import { unmarked } from "./markdown.ts";
import { type At, nearest, type Problems } from "./problems.ts";
import type { Source } from "./source.ts";

/** What each part of the loader works with. */
export interface Loader {
  source: Source;
  problems: Problems;
  tools: KnownTool[];
}

/** What the loader needs to know of a tool. Of one in tools/ it knows only the name, since it runs no code. */
export interface KnownTool {
  name: string;
  /** The arguments that `bind` may fix. */
  bindable?: string[];
  mustBind?: string;
  /** Whether a harness's own tool or agent may take its name, as with each tool that release 0.1.0 lacked. */
  givesWay?: boolean;
}

/** The text of a file that is known to be there. */
export async function readFile(loader: Loader, path: string): Promise<string | undefined> {
  const text = await loader.source.read(path);
  return text?.ok === false
    ? loader.problems.error({ file: path, line: 1 }, text.problem)
    : text && unmarked(text.value);
}

/** A file that the harness names at `at`. */
export async function readNamed(loader: Loader, written: string, at: At): Promise<ContextFile | undefined> {
  const path = harnessPath(written);
  const text = await loader.source.read(path);
  if (text?.ok) return { path, text: unmarked(text.value) };
  if (text) return loader.problems.error(at, `${path} cannot be used. ${text.problem}`);
  const [near] = nearest(
    path,
    await loader.source.list(path.includes("/") ? posix.dirname(path) : "context"),
  );
  const remedy = near ? `The nearest is ${near}.` : "Create it, or correct the path.";
  return loader.problems.error(at, `There is no file ${path} in the harness folder. ${remedy}`);
}

/** Reads the files at these paths, each of which may also be a folder. */
export async function readContext(loader: Loader, paths: string[], at: At): Promise<ContextFile[]> {
  const files: ContextFile[] = [];
  for (const written of paths) {
    const listed = await loader.source.list(harnessPath(written));
    for (const path of listed.length > 0 ? listed : [written]) {
      const file = await readNamed(loader, path, at);
      if (file) files.push(file);
    }
  }
  return files;
}

/** The Markdown files of a part of the harness, by their names: agents/project-a/sre.md is project-a/sre. */
export async function listPart(loader: Loader, folder: string): Promise<{ name: string; file: string }[]> {
  return (await loader.source.list(folder)).flatMap((file) => {
    if (/\.md\.txt$|\.markdown$/i.test(file)) {
      loader.problems.error({ file, line: 1 }, "This file is not loaded. Rename it so that it ends in .md.");
    }
    if (!/\.md$/i.test(file) || /\/readme\.md$/i.test(file)) return [];
    return [{ name: file.slice(folder.length + 1, -3).normalize(), file }];
  });
}

function harnessPath(written: string): string {
  return posix.normalize(written.replaceAll("\\", "/")).replace(/\/$/, "");
}
