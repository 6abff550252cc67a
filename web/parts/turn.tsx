// One message of a conversation, with its reply, what waits in it, and the ending that followed it.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { path, post, type ShownTurn } from "../api.ts";
import { useEvents } from "../live.ts";
import { Fault, useAction } from "./basics.tsx";
import { Markdown } from "./markdown.tsx";
import { WaitingList } from "./waiting-list.tsx";

export function Turn({ turn, isMine }: { turn: ShownTurn; isMine: boolean }): JSX.Element {
  const { prompt, isClosing, ending } = turn;
  return (
    <>
      <p class="bubble mine prose">{prompt}</p>
      {!isClosing && <Reply turn={turn} isMine={isMine} />}
      <WaitingList cards={turn.waiting} isFollowed />
      {(isClosing || ending) && <Ending of={ending} />}
      <WaitingList cards={ending?.waiting ?? []} isFollowed />
    </>
  );
}

function Reply({ turn, isMine }: { turn: ShownTurn; isMine: boolean }): JSX.Element {
  const { run, agent, status, reply, error, interrupted } = turn;
  const [streamed, setStreamed] = useState("");
  const [tool, setTool] = useState("");
  const action = useAction();
  useEvents((event) => {
    if (!("run" in event) || event.run !== run) return;
    if (event.type === "text") setStreamed((before) => before + event.text);
    if (event.type === "turn" || event.type === "miss") setStreamed("");
    if (event.type === "turn" || event.type === "tool") setTool(event.type === "tool" ? event.tool : "");
  });
  const isAtWork = status === "running" && !interrupted;
  const text = reply ?? (isAtWork ? streamed : "");
  const mayGoOn = interrupted || status === "failed" || status === "blocked";
  const act = (verb: string) => (): void => action.start(() => post(path`/runs/${run}/${verb}`));
  function state(): string | null {
    if (interrupted) return "This was cut off before it had a reply, as when the server stops.";
    if (isAtWork) return tool ? `Using ${tool}…` : "Working…";
    return status === "waiting" ? "It needs a person first." : error;
  }
  return (
    <div class="bubble stack tight">
      <a class="small" href={path`#/runs/${run}`}>
        {agent || "The harness"}
      </a>
      {text && <Markdown text={text} run={run} />}
      {(!text || (isAtWork && reply === null && tool)) && <p class="quiet prose">{state()}</p>}
      {isMine && reply === null && (mayGoOn || status === "waiting") && (
        <div class="row">
          {mayGoOn && (
            <button type="button" aria-disabled={action.isBusy} onClick={act("resume")}>
              Try again
            </button>
          )}
          <button type="button" class="plain link small" onClick={act("cancel")}>
            Withdraw this request
          </button>
        </div>
      )}
      <Fault text={action.error} />
    </div>
  );
}

const STANDING: Record<NonNullable<ShownTurn["ending"]>["status"], string> = {
  running: "is at work",
  waiting: "waits for a person",
  done: "is done",
  blocked: "is blocked",
  failed: "has failed",
  cancelled: "was cancelled",
};

function Ending({ of }: { of: ShownTurn["ending"] }): JSX.Element {
  return (
    <p class={`notice ${of?.status === "failed" || of?.status === "blocked" ? "bad" : ""}`}>
      The conversation ended here.{" "}
      {of && (
        <>
          <a href={path`#/runs/${of.run}`}>Its job {of.name}</a> {STANDING[of.status]}. {of.error}
        </>
      )}
    </p>
  );
}
