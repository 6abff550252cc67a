// The commands that stay up.
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { verbsOf } from "../library/open-harness.ts";
import { validToday } from "../runtime/harnesses.ts";
import type { ServeOptions } from "../server/serve.ts";
import { openServing, type Serving } from "../server/serving.ts";
import { catchInterrupts } from "./interrupts.ts";
import { logEvent } from "./log.ts";
import { openBrowser } from "./open-browser.ts";
import { type Flags, findHarness, print } from "./session.ts";
import { lines, note } from "./terminal.ts";

/** The console's folder. This path starts at dist/cli/, where all of the CLI's built files are. */
const PAGES = fileURLToPath(new URL("../console", import.meta.url));

function servingFor({ C, model, workspace }: Flags): Serving {
  return openServing(C ?? findHarness(), { model, workspace, onEvent: logEvent });
}

export async function serve(
  flags: Flags,
  { opensBrowser, ...options }: Pick<ServeOptions, "port" | "host" | "url"> & { opensBrowser?: boolean },
): Promise<void> {
  const runtime = servingFor(flags);
  try {
    const { close, isLocal, isEmpty, ...served } = await (await import("../server/serve.ts")).serve(runtime, {
      ...options,
      pages: PAGES,
      isAtTerminal: process.stdout.isTTY,
    });
    const stopped = new Promise((resolve) => catchInterrupts(resolve));
    print(flags, served, () =>
      lines([
        isEmpty && `There is no harness in ${runtime.folder} yet. You can make one in the browser.`,
        `Open this link. It signs you in for as long as this server runs:\n\n  ${served.link}\n`,
        served.role === "edit" &&
          "Keep it to yourself: it can change the harness, and so run code on this machine.",
        !isEmpty && 'For a colleague, or a link that lasts: pitwall token add "Their name" --role decide',
      ]),
    );
    if (opensBrowser) openBrowser(runtime.folder, served.link);
    if (!isLocal && !served.url.startsWith("https:"))
      note(
        "Other machines can reach this server, and nothing is encrypted. Put it behind HTTPS, and give --url.",
        "yellow",
      );
    await stopped;
    await close();
  } finally {
    await runtime.close();
  }
}

export async function mcp(flags: Flags): Promise<void> {
  const runtime = servingFor(flags);
  try {
    await validToday(runtime.harnesses);
    const [{ serveStdio }, { mcpServerOf }] = await Promise.all([
      import("@modelcontextprotocol/server/stdio"),
      import("../server/mcp.ts"),
    ]);
    const connection = serveStdio(() => mcpServerOf(runtime, verbsOf(runtime)));
    await Promise.race([once(process.stdin, "end"), new Promise((resolve) => catchInterrupts(resolve))]);
    await connection.close();
  } finally {
    await runtime.close();
  }
}
