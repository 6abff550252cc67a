import { distance } from "fastest-levenshtein";

export interface At {
  /** This path starts at the harness folder. */
  file: string;
  line: number;
}

export interface Problem extends At {
  severity: "error" | "warning";
  /** This gives the cause, and then the remedy. */
  message: string;
}

/** Loading goes on after a problem, so that a person sees them all at once. */
export class Problems {
  readonly #found = new Map<string, Problem>();

  error(at: At, message: string): undefined {
    this.add({ severity: "error", message, file: at.file, line: at.line });
  }

  warning(at: At, message: string): undefined {
    this.add({ severity: "warning", message, file: at.file, line: at.line });
  }

  add(problem: Problem): void {
    this.#found.set(describeProblem(problem), problem);
  }

  /** For a file of another tool's format, where a fault that loses no limit must not stop the harness. */
  asWarnings(): Problems {
    const view = new Problems();
    view.add = (problem) => this.add({ ...problem, severity: "warning" });
    return view;
  }

  list(): Problem[] {
    return [...this.#found.values()].sort((a, b) =>
      a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1,
    );
  }
}

export function describeProblem({ file, line, severity, message }: Problem): string {
  return `${file}:${line}: ${severity}: ${message}`;
}

/** The known names, nearest first. */
export function nearest(name: string, known: Iterable<string>): string[] {
  const apart = (other: string): number => distance(name.toLowerCase(), other.toLowerCase());
  return [...known].sort((a, b) => apart(a) - apart(b));
}

/** The remedy for a name that is not among `known`. */
export function suggest(name: string, known: Iterable<string>): string {
  const [first, ...others] = nearest(name, known);
  if (first === undefined) return "There are none.";
  if (distance(name.toLowerCase(), first.toLowerCase()) <= Math.max(2, name.length / 3)) {
    return `Did you mean "${first}"?`;
  }
  return others.length > 0
    ? `The nearest is "${first}"; there is also ${others.join(", ")}.`
    : `There is only "${first}".`;
}

export function errorsIn(problems: Problem[]): Problem[] {
  return problems.filter(({ severity }) => severity === "error");
}
