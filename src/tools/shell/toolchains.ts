// What the programs on PATH need of a folder that is otherwise hidden.
import { existsSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { realPath } from "../../policy/workspace.ts";
import type { CommandEnvironment } from "./environment.ts";
import { isUnder, isUnderAny } from "./places.ts";
import { list } from "./walk.ts";

/** One of these beside `bin` tells an install folder from a folder of someone's files that has a `bin` in it. */
const SIGNS = ["lib", "libexec", "versions", "installs", "pkg", "tools/image", "pyvenv.cfg", "package.json"];
/** These hold every program's data, keys included. */
const SHARED = ["", ".local", ".local/share", ".local/state", ".config", ".cache"];

/** `veiled` are the folders that a command does not see. The paths may be links. */
export function toolchainFolders(env: CommandEnvironment, veiled: string[], workspace: string): string[] {
  const shared = veiled.flatMap((folder) => SHARED.map((name) => join(folder, name)));
  const isOwn = (folder: string) => !shared.includes(folder) && !isUnder(workspace, folder);
  const installOf = (bin: string) => {
    const prefix = dirname(bin);
    if (basename(bin) === ".bin") return [prefix];
    if (basename(prefix) === ".cargo") {
      return [bin, join(prefix, "registry"), env.RUSTUP_HOME ?? join(dirname(prefix), ".rustup")];
    }
    if (basename(prefix) === ".local") return [bin, join(prefix, "lib")];
    const isInstall = /^(s?bin|shims|condabin)$/.test(basename(bin)) && isOwn(prefix);
    return isInstall && SIGNS.some((sign) => existsSync(join(prefix, sign))) ? [prefix] : [bin];
  };

  // An agent may write in the workspace, so a link there opens nothing.
  const entries = (env.PATH ?? "")
    .split(delimiter)
    .filter((bin) => isAbsolute(bin) && !isUnder(bin, workspace));
  return entries.flatMap((entry) => {
    const bin = realPath(entry);
    if (!bin || isUnder(bin, workspace) || !isUnderAny(bin, veiled) || !isOwn(bin)) return [];
    const links = (list(bin) ?? []).filter((each) => each.isSymbolicLink());
    const programs = links.flatMap(({ name }) => realPath(join(bin, name)) ?? []);
    return [entry, ...programs, ...[bin, ...programs.map(dirname)].flatMap(installOf)].filter(isOwn);
  });
}
