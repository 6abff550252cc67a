// On Linux a name is bytes, and an old zip or file share leaves some in Windows-1252. Node lists such a name with
// U+FFFD in place of each accent, and no file can be opened by that.
import { lstatSync, readdirSync } from "node:fs";
import { decodeText } from "../../documents/text.ts";

export interface LegacyFile {
  /** The path from the workspace, with the name as it was meant to read. */
  path: string;
  /** The absolute path's own bytes. */
  location: Buffer;
}

/** The files that Node lists as `listed`. Links are not followed, since the rules on paths cannot judge these names. */
export function filesListedAs(workspace: string, listed: string): LegacyFile[] {
  let found: LegacyFile[] = [{ path: "", location: Buffer.from(workspace) }];
  for (const part of listed.split("/")) {
    found = found.flatMap(({ path, location }) =>
      readdirSync(location, "buffer")
        .filter((name) => name.toString() === part)
        .map((name) => {
          const read = decodeText(name);
          return {
            path: `${path}${path && "/"}${read.ok ? read.value : part}`,
            location: Buffer.concat([location, Buffer.from("/"), name]),
          };
        })
        .filter((file) => !lstatSync(file.location).isSymbolicLink()),
    );
  }
  return found;
}
