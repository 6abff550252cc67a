// A secret can have any name, so a command gets the variables named here and no others.
import { homedir } from "node:os";
import { delimiter, isAbsolute } from "node:path";
import { realPath, within } from "../../policy/workspace.ts";

export type CommandEnvironment = Record<string, string>;

/** Holds the harness's folder. By this a Pitwall that a command starts knows that no person did. */
export const RUN_BY = "PITWALL_RUN_BY";

const PASSED = new Set(
  `PATH HOME USER LOGNAME LANG LANGUAGE LC_ALL LC_CTYPE LC_COLLATE LC_MESSAGES TZ TMPDIR CI NODE_ENV
  NODE_PATH NVM_DIR VOLTA_HOME PNPM_HOME PYTHONPATH VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION
  RBENV_ROOT GEM_HOME GEM_PATH GOROOT GOPATH CARGO_HOME RUSTUP_HOME JAVA_HOME DOTNET_ROOT ASDF_DATA_DIR
  CC CXX LD_LIBRARY_PATH PKG_CONFIG_PATH SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS`.split(/\s+/),
);

const UNATTENDED = {
  TERM: "dumb",
  NO_COLOR: "1",
  PAGER: "cat",
  GIT_PAGER: "cat",
  GIT_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  npm_config_update_notifier: "false",
  // Python knows a stale cache by size and whole seconds, so it would miss an agent's quick small edit.
  PYTHONDONTWRITEBYTECODE: "1",
};

export function commandEnvironment(env: Record<string, string | undefined>): CommandEnvironment {
  const passed = Object.entries(env).filter(([name, value]) => PASSED.has(name) && value !== undefined);
  return {
    PATH: process.env.PATH ?? "/usr/bin:/bin",
    HOME: homedir(),
    ...Object.fromEntries(passed),
    ...UNATTENDED,
  };
}

/** For what runs outside the sandbox. `npx` puts a folder of the workspace first, where an agent may write. */
export function trustedPath(path: string | undefined, workspace: string): string {
  const isOutside = (folder: string) =>
    [folder, realPath(folder) ?? folder].every((each) => within(workspace, each) === undefined);
  return (path ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && isOutside(folder))
    .join(delimiter);
}
