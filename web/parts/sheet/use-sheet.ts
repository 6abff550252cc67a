import { useState } from "preact/hooks";
import { path, type Sheet } from "../../api.ts";
import { type Loaded, useApi } from "../../live.ts";

/** What the parts of a result's page are given. */
export interface SheetProps {
  sheet: Sheet;
  /** Shows the sheet with which the server has answered a change, so that the next change starts from it. */
  update(sheet: Sheet): void;
}

export function useSheet(run: string): [Loaded<Sheet>, SheetProps["update"]] {
  const loaded = useApi<Sheet>(path`/results/${run}`);
  const [own, setOwn] = useState<{ sheet: Sheet; over: Sheet | undefined }>();
  const isOwnNewer =
    own && (own.over === loaded.data || own.sheet.timesDecided > (loaded.data?.timesDecided ?? 0));
  return [
    isOwnNewer ? { ...loaded, data: own.sheet } : loaded,
    (sheet) => setOwn({ sheet, over: loaded.data }),
  ];
}
