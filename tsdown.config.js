import { defineConfig } from "tsdown";
import { forLauncher, licences } from "./scripts/build-plugins.mjs";

/** Loading these file by file would cost more than all else before a command's first request. */
const BEFORE_THE_FIRST_REQUEST =
  /^(@ai-sdk\/|@exodus\/bytes|(ajv|ajv-formats|commander|croner|eventsource-parser|fastest-levenshtein|ignore|liquidjs|mdast-util-from-markdown|picomatch|tinyglobby|yaml|zod)(\/|$))/;

/** Only the CLI uses these, and Pitwall needs a small part of their files, so bundling them keeps the installation small. */
const SERVER = /^(hono|@hono\/node-server)(\/|$)/;

/** Without this group, what an entry shares with later chunks is spread over dozens of small files. */
const CORE = { name: "core", tags: ["$initial"], test: (id) => !/(launch|\.d)\.ts$/.test(id) };

const shared = {
  fixedExtension: false,
  checks: { pluginTimings: false, legacyCjs: false, ineffectiveDynamicImport: false },
  outputOptions: { codeSplitting: { groups: [CORE] } },
  // Otherwise the first chunk imports, for its side effects, a package that only a later one uses.
  treeshake: { moduleSideEffects: "no-external" },
  logLevel: "warn",
};

export default defineConfig([
  // The library holds only Pitwall's own code, as it was written. `onlyBundle` fails the build on any other.
  {
    ...shared,
    entry: "src/index.ts",
    outDir: "dist/library",
    dts: true,
    sourcemap: true,
    outputOptions: {
      // The maps give a stack trace its files and lines. The code is readable without a second copy in them.
      sourcemapExcludeSources: true,
      // The entry loads little. All that `openHarness` needs is one more file, which its first call loads.
      codeSplitting: {
        groups: [
          { ...CORE, name: "entry", priority: 1 },
          { name: "core", test: /library\/open-harness\.ts$/ },
        ],
      },
    },
    deps: { onlyBundle: ["@types/mdast", "@types/unist"] },
  },
  {
    ...shared,
    entry: { pitwall: "src/cli/launch.ts", main: "src/cli/main.ts", hook: "src/cli/quick-hook.ts" },
    outDir: "dist/cli",
    // CommonJS starts faster than ESM.
    format: "cjs",
    dts: false,
    minify: true,
    // The hook and all that it imports stay out of the main bundle, so that the hook can run without it.
    outputOptions: {
      codeSplitting: {
        groups: [{ name: "hook", test: /quick-hook\.ts$/, priority: 1 }, CORE],
      },
    },
    deps: { alwaysBundle: [BEFORE_THE_FIRST_REQUEST, SERVER, "unbash"], onlyBundle: false },
    inputOptions: { resolve: { mainFields: ["module", "main"] } },
    plugins: [forLauncher, licences],
  },
  // The program of the threads that recognise scans, which the library and the CLI share.
  {
    ...shared,
    entry: "src/documents/recognition/worker.ts",
    outDir: "dist/recognition",
    dts: false,
    outputOptions: {},
    deps: { onlyBundle: [] },
  },
]);
