// Takes the files that a person chooses, or drops anywhere on a page.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { path, put } from "../api.ts";
import { nameOf } from "../words.ts";

/** How many parts of the open page take dropped files. */
let takers = 0;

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
    takers++;
    return () => {
      takers--;
      ending.abort();
    };
  }, []);
  return isOver;
}

/** Says so when files are dropped on a page that takes none. */
export function StrayDrop(): JSX.Element | null {
  const [isStray, setStray] = useState(false);
  useEffect(() => {
    const drop = ({ dataTransfer }: DragEvent): void =>
      setStray(takers === 0 && !!dataTransfer?.files.length);
    addEventListener("drop", drop);
    return () => removeEventListener("drop", drop);
  }, []);
  return isStray ? (
    <p class="notice warn" role="alert">
      Nothing was added. Someone with the role “run” can drop files on a job's Results tab.
    </p>
  ) : null;
}

export function FilePicker({ take }: { take(files: File[]): void }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  function picked({ currentTarget }: { currentTarget: HTMLInputElement }): void {
    if (currentTarget.files?.length) take([...currentTarget.files]);
    currentTarget.value = "";
  }
  return (
    <>
      <input ref={input} type="file" multiple hidden onChange={picked} />
      <button type="button" onClick={() => input.current?.click()}>
        Choose files
      </button>
    </>
  );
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
    const { path: own, copyOf } = await put<{ path: string; copyOf?: string }>(
      path`/jobs/${job}/files/${file.name}`,
      file,
    );
    if (copyOf === undefined) return undefined;
    const why = copyOf === own ? "has been taken before" : `is a copy of ${nameOf(copyOf)}`;
    return `${file.name} ${why}, so it adds no result.`;
  } catch (error) {
    return `${file.name}: ${(error as Error).message}`;
  }
}
