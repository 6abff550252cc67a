// These routes lead from a folder with no harness, or from a description, to a job with its first results.
import * as z from "zod";
import { DroppedSamples } from "../../drafting/dropped-samples.ts";
import { STARTING_EXAMPLES } from "../../drafting/examples.ts";
import { KINDS } from "../../drafting/plan.ts";
import { startNew } from "../../drafting/start-new.ts";
import { notFound, PitwallError } from "../../harness/pitwall-error.ts";
import { anySetup } from "../../runtime/setup.ts";
import { type Route, route } from "../route.ts";
import { CHOICE, modelsAt, namedModel, PROVIDER } from "../start/chosen-model.ts";
import { acceptDraft, startFromExample } from "../start/first-job.ts";
import { startState } from "../start/state.ts";
import { carry, wait, words } from "./shared.ts";

const kind = z
  .enum(KINDS)
  .optional()
  .describe("Score with a rubric, or read fields. By default the model chooses.");
const model = CHOICE.optional().describe("The model of a new harness. A harness that exists keeps its own.");

export const START: Route[] = [
  route({
    method: "get",
    path: "/start",
    role: "edit",
    gives: "Start",
    summary: "The examples and providers to start with, the samples so far, and the newest draft",
    handle: ({ runtime }) => startState(runtime),
  }),
  route({
    method: "put",
    path: "/start/samples/{name}",
    role: "edit",
    gives: "Start",
    body: "bytes",
    summary: "Add a sample for the next draft or example",
    handle({ runtime, part, body }) {
      new DroppedSamples(runtime.folder).add(part("name"), body);
      return startState(runtime);
    },
  }),
  route({
    method: "post",
    path: "/start/samples/{name}/remove",
    role: "edit",
    gives: "Start",
    summary: "Remove a sample",
    handle({ runtime, part }) {
      new DroppedSamples(runtime.folder).remove(part("name"));
      return startState(runtime);
    },
  }),
  route({
    method: "post",
    path: "/start/models",
    role: "edit",
    gives: "Models",
    body: PROVIDER,
    summary: "Ask a provider for its models",
    handle: async ({ runtime, body }) => modelsAt(body, (await anySetup(runtime)).env),
  }),
  route({
    method: "post",
    path: "/start/drafts",
    role: "edit",
    gives: "Run",
    body: z.strictObject({ description: words, kind, model, wait }),
    summary: "Draft a job, try it on the samples, and propose it",
    handle(call) {
      const { runtime, body } = call;
      if (body.model?.provider === "demo")
        throw new PitwallError("The scripted demo belongs to an example, and cannot draft. Choose a model.");
      const samples = new DroppedSamples(runtime.folder);
      const job = {
        description: body.description,
        kind: body.kind,
        samples: () => samples.paths(),
        dropped: samples.names(),
        model: async () => namedModel(body.model),
      };
      return carry(call, () => runtime.call(() => startNew(runtime, job)));
    },
  }),
  route({
    method: "post",
    path: "/start/drafts/{id}/accept",
    role: "edit",
    gives: "Started",
    summary: "Accept a draft's proposal, and run its job on the samples",
    handle: (call) => acceptDraft(call, call.part("id"), call.bearer.name),
  }),
  route({
    method: "post",
    path: "/start/examples/{name}",
    role: "edit",
    gives: "Started",
    body: z.strictObject({ model }),
    summary: "Copy an example into a folder that has no harness, and run its job",
    handle({ runtime, part, body }) {
      const example = STARTING_EXAMPLES.find(({ name }) => name === part("name"));
      if (!example) throw notFound(`There is no example "${part("name")}" to start from.`);
      return startFromExample(runtime, example, namedModel(body.model));
    },
  }),
];
