// What a run is doing, on stderr: a line for each thing that ends and, at a terminal, one that stays current.
import { describeBytes } from "../models/local/room.ts";
import type { HarnessEvent } from "../runtime/events.ts";
import { outcomeOf } from "./describe-run.ts";
import { note, oneLine, plural, printable } from "./terminal.ts";

const BAR = 20;

export class ProgressDisplay {
  /** Whether a reply is shown while it arrives. */
  isStreaming = false;
  /** What has been shown of the newest reply. */
  #streamed = "";
  readonly #replied = new Set<string>();
  #run: string | undefined;
  #cancel: ((run: string) => void) | undefined;
  readonly #isLive = process.stderr.isTTY;
  #started = Date.now();
  readonly #atWork = new Map<string, string>();
  readonly #staged = new Set<string>();
  readonly #said = new Set<string>();
  #total = 0;
  #ended = 0;
  #download = "";
  #isDrawn = false;
  #timer: NodeJS.Timeout | undefined;

  on(event: HarnessEvent): void {
    switch (event.type) {
      case "run":
        this.#begin(event.run);
        break;
      case "reply":
        if (this.isStreaming && !this.#replied.has(event.run)) this.#showReply(event);
        return;
      case "items":
        this.#begin(event.run);
        [this.#total, this.#ended] = [event.total, 0];
        break;
      case "turn":
        this.#endStream();
        if (event.stage !== null) this.#staged.add(event.run);
        this.#atWork.set(event.run, [event.item?.split("/").at(-1), event.stage].filter(Boolean).join(": "));
        break;
      case "text":
        if (this.isStreaming && !this.#cancel && this.#isTurn(event)) this.#stream(event.text);
        return;
      case "tool":
        if (this.isStreaming) this.#say(`${event.tool} ${oneLine(event.args, 100)}`, "dim");
        break;
      case "miss":
        this.#endStream();
        this.#sayOnce(`${event.model}: ${event.error}`);
        break;
      case "notice":
        this.#sayOnce(event.text);
        break;
      case "item": {
        const { run, key, status, error } = event.item;
        this.#atWork.delete(run);
        const outcome =
          status === "done"
            ? outcomeOf(event.item)
            : [status, oneLine(error ?? "", 200)].filter(Boolean).join(": ");
        this.#say(
          `[${++this.#ended}/${this.#total}] ${oneLine(key)}  ${outcome}${this.#timeLeft()}`,
          status === "done" ? undefined : "yellow",
        );
        break;
      }
      case "rehearsal":
        this.#onRehearsal(event);
        break;
      case "recognition":
        this.#onRecognition(event);
        break;
      case "download":
        this.#onDownload(event);
        return;
    }
    this.#keepDrawing();
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#erase();
  }

  /** Leaves the terminal to a question. */
  pause(): void {
    this.stop();
    this.#endStream();
  }

  hasShownReply(run: string): boolean {
    return this.#replied.has(run);
  }

  /** Shows no more of the run at work, and gives its id: at once, or as soon as it has one. */
  interrupt(cancel: (run: string) => void): void {
    this.#cancel = cancel;
    this.#endStream();
    if (this.#run) cancel(this.#run);
  }

  /** Forgets the last run. A chat calls this between its turns. */
  reset(): void {
    this.pause();
    this.#atWork.clear();
    this.#said.clear();
    [this.#run, this.#cancel, this.#total, this.#ended] = [undefined, undefined, 0, 0];
  }

  #begin(run: string): void {
    if (this.#run === undefined) this.#started = Date.now();
    this.#run = run;
    this.#cancel?.(run);
  }

  /** Whether this text is a reply to the person. What a model says in a job's stage is not. */
  #isTurn({ run }: { run: string }): boolean {
    return !this.#staged.has(run);
  }

  /** A reply that was held back for its checks has not been streamed, so it is shown now. */
  #showReply({ run, text }: { run: string; text: string }): void {
    if (this.#streamed.trim() !== text.trim()) {
      this.#endStream();
      this.#stream(text);
    }
    this.#endStream();
    this.#replied.add(run);
  }

  /** A log gets ten lines at most for a batch. */
  #onRehearsal({ run, done, total, label }: HarnessEvent & { type: "rehearsal" }): void {
    [this.#ended, this.#total] = [done, total];
    this.#atWork.set(run, label);
    const isTenth = Math.floor((done * 10) / total) > Math.floor(((done - 1) * 10) / total);
    if (!this.#isLive && label && isTenth) this.#say(`[${done}/${total}] ${oneLine(label)}`, "dim");
  }

  /** A log gets a line as a scan is begun, and one for each tenth page. */
  #onRecognition({ file, done, total }: HarnessEvent & { type: "recognition" }): void {
    const line = `Recognising ${oneLine(file)}: page ${done + 1} of ${total}`;
    if (done < total) this.#atWork.set(file, line);
    else this.#atWork.delete(file);
    if (!this.#isLive && done < total && done % 10 === 0) this.#say(line, "dim");
  }

  #onDownload({ model, done, total, converting }: HarnessEvent & { type: "download" }): void {
    const size = describeBytes(total);
    const line = (share: number): string => `${bar(share)} ${Math.floor(share * 100)}% of ${size}`;
    const phase = `${model} ${converting}`;
    if (!this.#said.has(phase)) {
      const rest = done > 0 && !converting ? ` Going on from ${describeBytes(done)}.` : "";
      this.#say(
        converting ? `Converting it to a file of ${size}.` : `Downloading ${model}, once: ${size}.${rest}`,
      );
    }
    this.#said.add(phase);
    // A download is no part of the pace of the items.
    this.#started = Date.now();
    this.#download = done < total ? line(done / total) : "";
    if (!this.#isLive || done >= total) this.#sayOnce(line(Math.floor((done / total) * 4) / 4), "dim");
    this.#keepDrawing();
  }

  /** Estimates the time left from the pace of the items so far. It says nothing if that is under a minute. */
  #timeLeft(): string {
    const minutes = (((Date.now() - this.#started) / this.#ended) * (this.#total - this.#ended)) / 60_000;
    if (!(minutes >= 1 && Number.isFinite(minutes))) return "";
    return minutes < 90
      ? `  (about ${plural(Math.round(minutes), "minute")} left)`
      : `  (about ${Math.round(minutes / 60)} hours left)`;
  }

  #stream(text: string): void {
    this.stop();
    this.#streamed += text;
    process.stdout.write(printable(text));
  }

  #endStream(): void {
    if (this.#streamed) process.stdout.write("\n");
    this.#streamed = "";
  }

  #sayOnce(text: string, style: "yellow" | "dim" = "yellow"): void {
    if (!this.#said.has(text)) this.#say(text, style);
    this.#said.add(text);
  }

  #say(text: string, style?: "yellow" | "dim"): void {
    this.#erase();
    this.#endStream();
    note(text, style);
  }

  #keepDrawing(): void {
    if (this.#isLive) this.#timer ??= setInterval(() => this.#draw(), 100).unref();
  }

  #draw(): void {
    const count = this.#total > 0 ? `${bar(this.#ended / this.#total)} ${this.#ended}/${this.#total}  ` : "";
    const seconds = Math.floor((Date.now() - this.#started) / 1000);
    const line = this.#download || `${count}${seconds} s  ${[...this.#atWork.values()].join(", ")}`;
    process.stderr.write(`\r${printable(oneLine(line, (process.stderr.columns || 80) - 1))}\x1b[K`);
    this.#isDrawn = true;
  }

  #erase(): void {
    if (this.#isDrawn) process.stderr.write("\r\x1b[K");
    this.#isDrawn = false;
  }
}

function bar(share: number): string {
  return "█".repeat(Math.floor(Math.min(share, 1) * BAR)).padEnd(BAR, "░");
}
