import { readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { expect, test, vi } from "vitest";
import { openServing } from "../../src/server/serving.ts";
import { listKeys, setKey } from "../../src/upkeep/keys.ts";
import { folder, write } from "../support/folder.ts";
import { front } from "../support/harness.ts";
import { loopback } from "../support/wire.ts";
import { served } from "./support.ts";

const envOf = (root) => readFileSync(join(root, ".env"), "utf8");

test("a key is used by the next call of a model, even while a file has an error, and no answer holds it", async () => {
  const heard = [];
  const url = await loopback(({ headers }, response) => {
    heard.push(headers.authorization);
    response.writeHead(401).end(JSON.stringify({ error: { message: `Bad: ${headers.authorization}` } }));
  });
  const { as, tokenFor, runtime } = await served(
    folder({
      "HARNESS.md": front(`model: own/m\nproviders:\n  own:\n    url: ${url}/v1\n    key: \${OWN_PASS}`),
      "jobs/greet.md": "Say hello.",
    }),
  );
  const api = as(await tokenFor("Mira", "edit"));
  expect((await api("GET", "/keys")).json.keys[0]).toEqual({ name: "OWN_PASS", source: null });
  for (const value of ["first-secret-value", "second-secret-value"]) {
    const set = await api("PUT", "/keys/OWN_PASS", { value: ` ${value}\n` });
    expect(set.json.keys[0]).toEqual({ name: "OWN_PASS", source: "file" });
    const run = await api("POST", "/jobs/greet/runs", { wait: true });
    expect(heard.at(-1)).toBe(`Bearer ${value}`);
    const shown = ["/keys", "/harness", `/runs/${run.json.run}`].map((path) => api("GET", path));
    for (const { text } of [set, run, ...(await Promise.all(shown))]) expect(text).not.toContain(value);
    write(runtime.folder, { "jobs/broken.md": "---\n" });
  }
});

test("a .gitignore that is there already gets a line for .env, once", () => {
  const root = folder({ ".gitignore": "reports/" });
  for (const value of ["sk-1", "sk-2"]) setKey(root, "OPENAI_API_KEY", value);
  expect(readFileSync(join(root, ".gitignore"), "utf8")).toBe("reports/\n.env\n");
});

test("a .gitignore that is a link is not written through", () => {
  const [root, other] = [folder({}), join(folder({ list: "kept\n" }), "list")];
  symlinkSync(other, join(root, ".gitignore"));
  setKey(root, "OPENAI_API_KEY", "sk-1");
  expect(readFileSync(other, "utf8")).toBe("kept\n");
});

test("a folder with no harness takes a key, which only its owner may read and git ignores", async () => {
  const root = folder({});
  setKey(root, "OPENAI_API_KEY", "sk-1");
  expect(statSync(join(root, ".env")).mode & 0o777).toBe(0o600);
  expect(readFileSync(join(root, ".gitignore"), "utf8")).toBe(".env\n");
  const runtime = openServing(root, {});
  const { harness, env } = await runtime.harnesses.today().finally(runtime.close);
  expect(env).toEqual({ OPENAI_API_KEY: "sk-1" });
  expect(listKeys(root, harness)).toContainEqual({ name: "OPENAI_API_KEY", source: "file" });
});

test("any value reads back as it was given, and the file's other lines stay", () => {
  const root = folder({ ".env": '\ufeff# Ours\r\nexport A="two\r\nlines"\r\nAB=1 # Kept\r\nA=2\r\nZ=9' });
  for (const value of ["plain", "a#b", "it's", `"x" 'y'#`, "a\\nb #", "$& $1", "B=2"]) {
    setKey(root, "A", value);
    expect({ ...parseEnv(envOf(root)) }).toEqual({ A: value, AB: "1", Z: "9" });
  }
  setKey(root, "A", "");
  expect(envOf(root)).toBe("# Ours\nAB=1 # Kept\nZ=9\n");
});

test("a key that would spoil the file, have no effect, or be written elsewhere is refused", () => {
  const [root, other] = [folder({}), folder({ ".env": "A=1\n" })];
  expect(() => setKey(root, "A", "1\nB=2")).toThrow("one line");
  expect(() => setKey(root, "A=1\nB", "2")).toThrow("letters, digits");
  vi.stubEnv("OUTER_KEY", "x");
  expect(() => setKey(root, "OUTER_KEY", "y")).toThrow("wins over .env");
  vi.unstubAllEnvs();
  expect(readdirSync(root)).toEqual([]);
  symlinkSync(join(other, ".env"), join(root, ".env"));
  expect(() => setKey(root, "A", "2")).toThrow("is a link");
  expect(envOf(other)).toBe("A=1\n");
});
