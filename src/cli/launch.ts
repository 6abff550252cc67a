#!/usr/bin/env node
// Compiling is most of start-up, so the bundle's files are loaded through V8's code cache.
// Node 22 can do this by itself (module.enableCompileCache); this file can go when Node 20 does.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { Script } from "node:vm";

/** Set by the build: a hash of all the bundle's files. V8 itself checks only a source's length. */
declare const BUILD_HASH: string;

const START_UP_MS = 2000;
const CACHE_LASTS_MS = 30 * 24 * 60 * 60_000;

const loaded = new Map<string, { exports: unknown }>();
const uncached = new Map<string, Script>();

function cacheFolder(): string {
  const root = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  return join(root, "pitwall", "code", `${BUILD_HASH}-${process.version}-${process.arch}`);
}

function load(id: string): unknown {
  if (!id.startsWith("./")) return require(id);
  const known = loaded.get(id);
  if (known) return known.exports;
  const module = { exports: {} };
  loaded.set(id, module);
  const filename = join(__dirname, id);
  const source = `(function (exports, require, module, __filename, __dirname, importPackage) {${readFileSync(filename, "latin1")}\n})`;
  const cachedData = unlessItFails(() => readFileSync(join(cacheFolder(), id)));
  const script = new Script(source, { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) uncached.set(id, script);
  // A script from the cache cannot use import() itself.
  script.runInThisContext()(
    module.exports,
    load,
    module,
    filename,
    __dirname,
    (name: string) => import(name),
  );
  return module.exports;
}

/**
 * This runs when start-up is over, or at exit if that is sooner. Any earlier, the cache would lack the functions that
 * are compiled on first use. At the end of a long job it would lack them too, since V8 drops code that has gone unused.
 */
function saveCache(): void {
  if (uncached.size > 0) unlessItFails(removeOldCaches);
  for (const [id, script] of uncached) {
    const file = join(cacheFolder(), id);
    mkdirSync(cacheFolder(), { recursive: true, mode: 0o700 });
    writeFileSync(`${file}.${process.pid}`, script.createCachedData());
    renameSync(`${file}.${process.pid}`, file);
  }
}

/** Each build and each version of Node has a cache of its own, and a removed one is simply made again. */
function removeOldCaches(): void {
  for (const name of readdirSync(dirname(cacheFolder()))) {
    const folder = join(dirname(cacheFolder()), name);
    if (folder !== cacheFolder() && Date.now() - statSync(folder).mtimeMs > CACHE_LASTS_MS)
      rmSync(folder, { recursive: true, force: true });
  }
}

/** Without a cache Pitwall only starts more slowly. */
function unlessItFails<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/**
 * V8 lets its heap grow to four times what is in use, which is most of a large job's memory. A cache holds only for
 * the flags that it was made with, so it is saved before this flag is set, and not again.
 */
function collectGarbageSooner(): void {
  process.off("exit", trySavingCache);
  trySavingCache();
  require("node:v8").setFlagsFromString("--heap-growing-percent=25");
}

function trySavingCache(): void {
  unlessItFails(saveCache);
}

/** Answers a plain `hook` or `-C folder hook` without the main bundle, if the hook has the rules at hand. */
function answersAsHook(): boolean {
  const args = process.argv.slice(2);
  const [, folder] = args.includes("-C") ? args.splice(args.indexOf("-C"), 2) : [];
  if (args.join(" ") !== "hook") return false;
  return (load("./hook.cjs") as typeof import("./quick-hook.ts")).answerFromCache(folder);
}

setTimeout(collectGarbageSooner, START_UP_MS).unref();
process.on("exit", trySavingCache);
if (!answersAsHook()) load("./main.cjs");
