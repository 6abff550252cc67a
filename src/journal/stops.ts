/** The run cannot go on until a person has changed something. Any other error fails it. */
export class Blocked extends Error {}

/** A `once` step began, and the process died or lost its connection before the outcome was known. */
export class UnknownOutcome extends Blocked {
  constructor(path: string, cause = "") {
    const text = `The step ${path} was interrupted, so it is unknown whether it took effect. It is not run again.`;
    super(`${cause} ${text}`.trim());
  }
}

/** The code asked for something other than what the journal holds at that place. */
export class Diverged extends Blocked {
  constructor(path: string, reason: string) {
    super(`The run no longer matches its journal at ${path}: ${reason}.`);
  }
}

/** The harness names something that is not there. */
export class Misconfigured extends Blocked {}

/** A hook said that all work must stop. */
export class Halted extends Blocked {}

/** This process lacks something that the run needs. Another may go on from the same place. */
export class Unready extends Error {}

/** Whether this error must stop the whole run. Any other error of a tool or a sub-agent is only reported to its caller. */
export function stopsRun(error: unknown): boolean {
  return error instanceof Misconfigured || error instanceof Halted || error instanceof Unready;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
