import type { Events } from "../runtime/events.ts";
import type { Exporter } from "./exporter.ts";

/** The exporter is slow to load, so it is loaded only when the environment names an endpoint. */
export function tracing(events: Events): Pick<Exporter, "record" | "close"> {
  let exporter: Promise<Exporter> | undefined;
  return {
    async record(context, grant, began) {
      const { env } = context;
      const endpoint = env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT;
      if (!endpoint || env.OTEL_SDK_DISABLED === "true") return;
      exporter ??= import("./exporter.ts").then((module) => new module.Exporter(events, env));
      await (await exporter).record(context, grant, began);
    },
    close: async () => (await exporter)?.close(),
  };
}
