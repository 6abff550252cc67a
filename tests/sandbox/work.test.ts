import { chmodSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bash } from "../../src/tools/shell/bash.ts";
import { sandboxProblem } from "../../src/tools/shell/sandbox-problem.ts";
import { folder, write } from "../support/folder.ts";
import { needs, SANDBOX } from "../support/programs.ts";
import { shell } from "./shell.ts";

const PROJECT = {
  "package.json": JSON.stringify({ scripts: { test: "node demo/serve.mjs" } }),
  "demo/serve.mjs": `import { createServer } from "node:http";
    const server = createServer((_, response) => response.end("served")).listen(0, "127.0.0.1", async () => {
      console.log(await (await fetch("http://127.0.0.1:" + server.address().port)).text());
      process.exit();
    });`,
  "demo/test_own.py": `import http.server, os, py_compile, threading, unittest, urllib.request
class Own(unittest.TestCase):
    def test_server(self):
        py_compile.compile(__file__, doraise=True)
        server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
        threading.Thread(target=server.handle_request, daemon=True).start()
        self.assertEqual(urllib.request.urlopen("http://127.0.0.1:%d/" % server.server_port).status, 200)
`,
  "demo/a": "1\n",
};

describe.skipIf(needs(...SANDBOX, "git", "python3"))("ordinary work", () => {
  test.each(["Edit", "Edit(demo/**)"])("runs side by side under the home folder, with %s", async (rule) => {
    const { run, git, has } = shell(PROJECT, { allow: [rule] });
    git("init");
    git("add", ".");
    const commands = ["npm test", "python3 -m unittest discover demo", "echo 2 > demo/a && git diff"];
    const results = await Promise.all(commands.map((command) => run(command)));
    expect(results).toMatchObject(
      ["\nserved", "Ran 1 test", "+2"].map((text) => ({ code: 0, output: expect.stringContaining(text) })),
    );
    expect(has("demo/__pycache__")).toBe(true);
  });

  test("git works in a workspace that is one folder of a repository", async () => {
    const { run, git, home } = shell({ a: "1\n", "../other": "private\n" });
    git("init", "..");
    git("add", "..");
    const { output } = await run("echo 2 > a; git diff --name-only");
    expect([output, existsSync(join(home, "work/project/.git"))]).toEqual(["project/a\n", false]);
  });

  test("caches go in a home and a temporary folder that are the command's own", async () => {
    const { run, home } = shell({}, { allow: [] });
    const command = "mkdir -p ~/.cache && echo a > ~/.cache/a && echo b > $TMPDIR/b && cat ~/.cache/a /tmp/b";
    expect((await run(command)).stdout).toBe("a\nb\n");
    expect(existsSync(join(home, ".cache"))).toBe(false);
    await run(command, { sandbox: { write: ["~/.cache"] } });
    expect(existsSync(join(home, ".cache/a"))).toBe(true);
  });

  test("a toolchain in the home folder runs, and opens nothing beside it", async () => {
    const { run, home } = shell();
    const script = '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/name"';
    write(home, {
      ".local/share/keys": "s3cret",
      "Documents/a": "s3cret",
      ".cargo/credentials.toml": "s3cret",
    });
    for (const [prefix, name] of [
      [".nvm/v20", "one"],
      [".local/share/tools/two", "two"],
    ]) {
      write(home, { [`${prefix}/bin/${name}`]: script, [`${prefix}/lib/name`]: name });
      chmodSync(join(home, prefix, "bin", name), 0o755);
    }
    const bins = [".local/bin", "Documents/bin", ".cargo/bin"].map((bin) => join(home, bin));
    for (const bin of bins) mkdirSync(bin);
    symlinkSync("../share/tools/two/bin/two", join(home, ".local/bin/two"));
    symlinkSync(".nvm/v20", join(home, "current"));
    const env = { PATH: [join(home, "current/bin"), ...bins, process.env.PATH].join(":") };
    expect((await run("one; two; grep -rh s3cret ~", { env })).stdout).toBe("onetwo");
  });

  test("doctor finds the sandbox working", async () => {
    expect(await sandboxProblem()).toBeUndefined();
  });
});

describe.skipIf(needs(...SANDBOX)).each([
  ["the sandbox", {}],
  ["no sandbox", "off"],
])("with %s", (_, sandbox) => {
  test("a command gives its streams and exit code, and gets its variables but no secret", async () => {
    const { run, workspace } = shell();
    const result = await run('pwd; echo "$VALUE$API_KEY$PLAIN $PAGER"; cat; echo é > /dev/stderr; exit 3', {
      sandbox,
      variables: { VALUE: "a; $(b) 'c'" },
      env: { API_KEY: "s3cret", PLAIN: "s3cret" },
    });
    expect(result).toMatchObject({ code: 3, stdout: `${workspace}\na; $(b) 'c' cat\n`, timedOut: false });
    expect(result.output).toContain("é\n");
  });

  test("a flood is cut to its head and tail", async () => {
    const { output } = await shell().run("echo first; head -c 30000000 /dev/zero; echo last", { sandbox });
    expect(output.length).toBeLessThanOrEqual(1_000_000);
    expect([output.slice(0, 5), output.slice(-5)]).toEqual(["first", "last\n"]);
  });
});

describe.skipIf(needs(...SANDBOX))("the Bash tool", () => {
  test("fits its room, and gives the exit code and the hint to the model, and the hint to the person", async () => {
    const notices = [];
    const context = {
      ...shell({ "src/a": "" }).context({ allow: [] }),
      room: 600,
      notice: (text) => notices.push(text),
    };
    const result = await bash.run({ command: "seq 5000; touch src/b" }, context);
    expect(result.length).toBeLessThanOrEqual(600);
    expect(result).toMatch(/^1\n2\n.*characters left out.*5000\n.*\[Exit code 1\]\n.*Edit\(src\/\*\*\)/s);
    expect(notices).toEqual([expect.stringContaining("Edit(src/**)")]);
  });

  test("gives errors and other output in the order in which they were printed", async () => {
    const command = "for n in $(seq 1 2 199); do echo $n; echo $((n + 1)) >&2; done";
    const result = await bash.run({ command }, { ...shell().context({ allow: [] }), room: 2000 });
    expect(result.split("\n")).toEqual([
      ...Array.from({ length: 200 }, (_, n) => `${n + 1}`),
      "[Exit code 0]",
    ]);
  });
});

test("with no sandbox to be had, a command is refused with the way to get one", async () => {
  const { run, has, entries } = shell();
  await expect(run(": > ran", { env: { PATH: folder() } })).rejects.toThrow(
    process.platform === "linux" ? /apt-get install bubblewrap socat ripgrep.*sandbox: off/ : /sandbox: off/,
  );
  expect(entries()).toEqual([]);
  await run(": > ran", { sandbox: "off" });
  expect(has("ran")).toBe(true);
});
