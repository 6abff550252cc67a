// A file is one item, a folder is one item, and an mbox has an item for each message.
import { createReadStream } from "node:fs";
import { posix } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { type ItemFile, tooMuchForOneItem } from "../../documents/containers/container.ts";
import { isMbox } from "../../documents/containers/open-all.ts";
import { failure, success } from "../../documents/document.ts";
import type { Subject } from "../../documents/item.ts";
import { tooLarge } from "../../documents/limits.ts";
import { hashOf } from "../../store/ids.ts";
import { type Access, type Candidate, messageSubject } from "../source.ts";
import { type ListedFile, type Loaded, loaded } from "./listed-files.ts";

type Read = Access["read"];
type Load = () => Promise<{ identity: string; files: ItemFile[] }>;

export async function itemsOfFile(file: ListedFile, read: Read): Promise<Candidate[]> {
  const messages = isMbox(file.path) ? await itemsOfMbox(file, read) : [];
  if (messages.length > 0) return messages;
  const subject = subjectOf(file.path);
  return [await candidateOf(subject, asOne(subject.name, file.load), read)];
}

/** A folder is new again when a file is added, changed or removed, but not when one is renamed. */
export function itemOfFolder(folder: string, listed: ListedFile[], read: Read): Promise<Candidate> {
  const subject = subjectOf(folder);
  const load: Load = async () => {
    const sizes = listed.map(({ size }) => (tooLarge(size) ? 0 : size));
    const excess = tooMuchForOneItem(sizes);
    if (excess) return asOne(subject.name, async () => loaded(folder, failure(excess), sizes.join()))();
    const [identities, files]: [string[], ItemFile[]] = [[], []];
    for (const file of listed) {
      const { identity, bytes } = await file.load();
      identities.push(identity);
      files.push({ name: file.path.slice(folder.length + 1), bytes });
    }
    return { identity: `folder:${hashOf(identities.sort().join())}`, files };
  };
  return candidateOf(subject, load, read);
}

/** An mbox on disk is read a message at a time, so it may be over the limit for a file. */
async function itemsOfMbox({ path, location, load }: ListedFile, read: Read): Promise<Candidate[]> {
  const { asReceived, messagesIn, senderOf } = await import("../../documents/containers/mbox.ts");
  const whole = location ? undefined : (await load()).bytes;
  const bytes = whole?.ok ? whole.value : new Uint8Array();
  const chunks = (start = 0, end = Number.POSITIVE_INFINITY): AsyncIterable<Uint8Array> | Uint8Array[] =>
    location ? createReadStream(location, { start, end: end - 1 }) : [bytes.subarray(start, end)];
  const candidates: Candidate[] = [];
  for (const { start, end } of await messagesIn(chunks()).catch(() => [])) {
    const excess = tooLarge(end - start);
    const opening = (): Promise<Uint8Array> =>
      buffer(Readable.from(chunks(start, excess ? start + 65_536 : end))).then(asReceived);
    const asLoaded = (message: Uint8Array): Loaded =>
      loaded(path, excess ? failure(excess) : success(message), excess && hashOf(message));
    const loadMessage = (): Promise<Loaded> =>
      opening().then(asLoaded, () => loaded(path, failure("There is no such file.")));
    const message = await opening();
    const { identity } = asLoaded(message);
    const subject = messageSubject(path, senderOf(message), identity);
    candidates.push(await candidateOf(subject, asOne("message.eml", loadMessage), read, identity));
  }
  return candidates;
}

function subjectOf(key: string): Subject {
  return { key, name: posix.basename(key), fields: {} };
}

function asOne(name: string, load: () => Promise<Loaded>): Load {
  return async () => {
    const { identity, bytes } = await load();
    return { identity, files: [{ name, bytes }] };
  };
}

/** The bytes are loaded twice and not kept, because a source may be larger than memory and few of its items are new. */
async function candidateOf(subject: Subject, load: Load, read: Read, known?: string): Promise<Candidate> {
  return {
    key: subject.key,
    identity: known ?? (await load()).identity,
    async read() {
      const { identity, files } = await load();
      return { identity, ...(await read(subject, files)) };
    },
  };
}
