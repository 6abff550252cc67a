// Takes the files that a person drops anywhere on a job's page, and saves them in the job's folder.
import { useEffect, useRef, useState } from "preact/hooks";
import { path, request } from "../api.ts";
import { nameOf } from "../words.ts";

/** Returns whether files are being held over the page. */
export function useDrops(take: (files: File[]) => void): boolean {
  const [isOver, setOver] = useState(false);
  const latest = useRef(take);
  latest.current = take;
  useEffect(() => {
    const ending = new AbortController();
    const { signal } = ending;
    addEventListener("dragover", (event) => setOver(!!event.dataTransfer?.types.includes("Files")), {
      signal,
    });
    addEventListener("dragleave", (event) => setOver(event.relatedTarget !== null), { signal });
    function drop({ dataTransfer }: DragEvent): void {
      setOver(false);
      if (dataTransfer?.files.length) latest.current([...dataTransfer.files]);
    }
    addEventListener("drop", drop, { signal });
    return () => ending.abort();
  }, []);
  return isOver;
}

/** Saves a file in the job's folder. If it will not be a new item, this returns a sentence that says why. */
export async function upload(job: string, file: File): Promise<string | undefined> {
  // A browser gives a folder as a file that cannot be read.
  if (
    !(await file
      .slice(0, 1)
      .arrayBuffer()
      .catch(() => false))
  )
    return `${file.name} cannot be read. If it is a folder, drop the files that are in it.`;
  try {
    const saved = await request(path`/jobs/${job}/files/${file.name}`, { method: "PUT", body: file });
    const { path: own, copyOf }: { path: string; copyOf?: string } = await saved.json();
    if (copyOf === undefined) return undefined;
    const why = copyOf === own ? "has been taken before" : `is a copy of ${nameOf(copyOf)}`;
    return `${file.name} ${why}, so it adds no result.`;
  } catch (error) {
    return `${file.name}: ${(error as Error).message}`;
  }
}
