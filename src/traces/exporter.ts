// A run's spans are sent each time that it stops. They are read from the journal, so a replay sends nothing twice.
import { type HrTime, type SpanContext, SpanKind, SpanStatusCode, TraceFlags } from "@opentelemetry/api";
import { ExportResultCode, parseKeyPairsIntoRecord } from "@opentelemetry/core";
import { type Resource, resourceFromAttributes } from "@opentelemetry/resources";
import { BatchSpanProcessor } from "@opentelemetry/sdk-trace";
import type { Environment } from "../harness/variables.ts";
import { messageOf } from "../journal/stops.ts";
import { requireRun } from "../records/results.ts";
import { conversationOf, readInput } from "../records/run-input.ts";
import { recordOf } from "../records/steps.ts";
import { type Branch, timelineOf } from "../records/timeline.ts";
import type { Events } from "../runtime/events.ts";
import type { Context } from "../runtime/runtime.ts";
import { hashOf } from "../store/ids.ts";
import type { Grant } from "../store/lease.ts";
import { takersOf } from "../store/run-items.ts";
import { collectorIn } from "./collector.ts";
import { type Described, describeBranch, describeRun } from "./spans.ts";

const hrTime = (ms: number): HrTime => [Math.floor(ms / 1000), (ms % 1000) * 1e6];

export class Exporter {
  readonly #processor: BatchSpanProcessor;
  readonly #resource: Resource;
  readonly #hasContent: boolean;

  constructor(events: Events, env: Environment) {
    this.#hasContent = /^(true|span_only|span_and_event)$/i.test(
      env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? "",
    );
    this.#resource = resourceFromAttributes({
      "service.name": "pitwall",
      ...parseKeyPairsIntoRecord(env.OTEL_RESOURCE_ATTRIBUTES),
      ...(env.OTEL_SERVICE_NAME && { "service.name": env.OTEL_SERVICE_NAME }),
    });
    const send = collectorIn(env, events.notice);
    let sending = Promise.resolve();
    this.#processor = new BatchSpanProcessor({
      maxQueueSize: 16_384,
      exporter: {
        export(spans, done) {
          const sent = send(spans)
            .catch((error) => events.notice(`Traces could not be sent: ${messageOf(error)}`))
            // A failure has been reported, and the processor would do no more with it.
            .then(() => done({ code: ExportResultCode.SUCCESS }));
          sending = Promise.all([sending, sent]).then(() => {});
        },
        shutdown: () => sending,
      },
    });
  }

  /** Sends what the run has done under this grant. `began` is the time at which that work began. */
  async record({ database }: Context, grant: Grant, began: number): Promise<void> {
    const run = await requireRun(database, grant.run);
    const [taker] = (await takersOf(database, run.id)).sort();
    const contextOf = (span: string): SpanContext => ({
      traceId: hashOf(taker ?? run.id),
      spanId: hashOf(span).slice(0, 16),
      traceFlags: TraceFlags.SAMPLED,
    });
    // A resumed run's span is a child of its first span, and an item's span is a child of its job's span.
    const own = `${run.id} ${grant.fence}`;
    const above = grant.fence > 1 ? `${run.id} 1` : taker && `${taker} 1`;
    const conversation = conversationOf(await readInput(database, run));
    this.#send(describeRun(run, conversation), contextOf(own), above ? contextOf(above) : undefined, [
      began,
      Date.now(),
    ]);

    const walk = (branches: Branch[], parent: string): void => {
      for (const branch of branches.filter(({ end }) => end >= began)) {
        const span = `${own} ${branch.id}`;
        this.#send(describeBranch(branch), contextOf(span), contextOf(parent), [
          Math.max(began, branch.start),
          branch.end,
        ]);
        walk(branch.branches, span);
      }
    };
    walk(timelineOf((await recordOf(database, run)).steps, Object.keys(run.summary.progress.passes)), own);
  }

  /** Waits for the spans that are still to be sent. Never throws. */
  close(): Promise<void> {
    return this.#processor.shutdown().catch(() => {});
  }

  #send(
    described: Described,
    span: SpanContext,
    parent: SpanContext | undefined,
    [start, end]: [number, number],
  ): void {
    const { name, isClient, attributes, content, error } = described;
    const all = { ...attributes, "error.type": error?.type, ...(this.#hasContent && content) };
    this.#processor.onEnd({
      name,
      kind: isClient ? SpanKind.CLIENT : SpanKind.INTERNAL,
      spanContext: () => span,
      parentSpanContext: parent,
      startTime: hrTime(start),
      endTime: hrTime(end),
      duration: hrTime(end - start),
      status: error
        ? { code: SpanStatusCode.ERROR, message: (this.#hasContent && error.message) || undefined }
        : { code: SpanStatusCode.UNSET },
      attributes: Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined)),
      resource: this.#resource,
      instrumentationScope: { name: "pitwall" },
      ...{
        links: [],
        events: [],
        ended: true,
        droppedAttributesCount: 0,
        droppedEventsCount: 0,
        droppedLinksCount: 0,
      },
    });
  }
}
