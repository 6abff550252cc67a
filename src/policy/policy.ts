// What an agent may do, as plain data. `decide.ts` judges one call by it, and the sandbox holds a shell to it.

export type Verdict = "allow" | "ask" | "deny";

/** `Edit(drafts/**)` is the tool `Edit` with the specifier `drafts/**`. */
export interface Pattern {
  tool: string;
  specifier?: string;
}

export interface Permission extends Pattern {
  verdict: Verdict;
  /** The rule as its author wrote it. */
  written: string;
  /** The sentence that it binds, if it is a rule in prose. */
  sentence?: string;
  /** Whether Pitwall derived it from a mode or a rule of Claude Code's, to do what Claude Code does by itself. */
  isImplied?: boolean;
  file: string;
  line: number;
}

/** A harness's `sandbox:` key. Paths are as written: from the workspace, from `~/`, or absolute. */
export type Sandbox = "off" | { read: string[]; write: string[]; network: string[] };

export interface Policy {
  /** A real path, as is `harness`. */
  workspace: string;
  /** The harness folder. */
  harness: string;
  /**
   * Absolute paths of files and folders, present or not, that nothing may write: the harness's parts, the
   * files that they name, and its servers' scripts. `.git/hooks`, `.git/config`, `.pitwall/` and `.env*`
   * are protected without being listed.
   */
  protected: string[];
  /** The rules of the harness, the agent and each agent above it, both as the run began and as they are today. */
  permissions: Permission[];
  sandbox: Sandbox;
  /** If this is set, only the rules judge a path. No path is protected, and the workspace has no edge. */
  isUnfenced?: boolean;
}

/** Something that a call would do. Paths are absolute, with links not yet followed. */
export type Act =
  | { kind: "read" | "write"; path: string }
  | { kind: "command"; command: string }
  | { kind: "fetch"; url: string }
  | { kind: "agent" | "skill"; name: string };

export type PolicyDecision =
  | { verdict: "allow" }
  /** `reason` quotes the rule, with its file and line, or says that the path is protected or that no rule allows it. */
  | { verdict: "ask" | "deny"; reason: string };
