// A person's unsaved changes are kept in their browser, so a reload or a visit to another page loses none.
import { useEffect, useState } from "preact/hooks";
import type { EditedFile, Review } from "../../src/editing/edit.ts";
import { post } from "../api.ts";
import { keep, kept } from "../kept.ts";
import { type Loaded, useEvents } from "../live.ts";

const PAUSE_MS = 400;

export interface Unsaved {
  files: EditedFile[];
  /** A file whose text is as it began is no longer among the changes. */
  put(file: EditedFile): void;
  /** What was typed since these changes were sent stays, as a change on top of them. */
  saved(sent: EditedFile[]): void;
}

const stored = (): EditedFile[] => JSON.parse(kept("unsaved") ?? "[]");

export function useUnsaved(): Unsaved {
  const [files, setFiles] = useState(stored);
  useEffect(() => {
    const follow = (): void => setFiles(stored());
    addEventListener("storage", follow);
    return () => removeEventListener("storage", follow);
  }, []);
  function set(next: EditedFile[]): void {
    const changed = next
      .filter(({ before, text }) => before !== text)
      .sort((a, b) => (a.path < b.path ? -1 : 1));
    setFiles(changed);
    keep("unsaved", JSON.stringify(changed));
  }
  return {
    files,
    put: (file) => set([...stored().filter(({ path }) => path !== file.path), file]),
    saved(sent) {
      const rebased = (file: EditedFile): EditedFile => {
        const written = sent.find(({ path }) => path === file.path);
        return written ? { ...file, before: written.text } : file;
      };
      set(stored().map(rebased));
    },
  };
}

/** Checks the changes once typing has paused, and again when the files change. `of` is what the answer is about. */
export function useReview(changes: EditedFile[]): Loaded<Review> & { of?: EditedFile[]; again(): void } {
  const [review, setReview] = useState<Loaded<Review> & { of?: EditedFile[] }>({});
  const [[harness, turn], setCause] = useState(["", 0]);
  useEvents((event) => {
    if (event.type === "change" && event.harness !== harness) setCause([event.harness, turn]);
  });
  useEffect(() => {
    let isWanted = true;
    async function ask(): Promise<void> {
      const answer = await post<Review>("/edits/check", { changes }).then(
        (data) => ({ data }),
        ({ message }: Error) => ({ error: message }),
      );
      if (isWanted) setReview({ ...answer, of: changes });
    }
    const timer = setTimeout(ask, PAUSE_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [changes, harness, turn]);
  return { ...review, again: () => setCause([harness, turn + 1]) };
}
