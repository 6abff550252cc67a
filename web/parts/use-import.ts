import { useEffect, useState } from "preact/hooks";
import type { Loaded } from "../live.ts";

/** Loads a heavy part of the console when it is first drawn. */
export function useImport<Module>(load: () => Promise<Module>): Loaded<Module> {
  const [loaded, setLoaded] = useState<Loaded<Module>>({});
  useEffect(() => {
    load().then(
      (data) => setLoaded({ data }),
      () => setLoaded({ error: "This part of the console could not be loaded. Reload the page." }),
    );
  }, []);
  return loaded;
}
