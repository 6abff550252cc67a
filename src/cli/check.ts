import { errorsIn } from "../harness/problems.ts";
import { describeCheck, describeDoctor } from "./describe-check.ts";
import { type Flags, report } from "./session.ts";

export async function check(flags: Flags): Promise<void> {
  const { problems } = await report(flags, ({ harness }) => harness.check(), describeCheck);
  process.exitCode = errorsIn(problems).length > 0 ? 2 : 0;
}

export async function doctor(flags: Flags): Promise<void> {
  process.exitCode = (await report(flags, ({ harness }) => harness.doctor(), describeDoctor)).ok ? 0 : 1;
}
