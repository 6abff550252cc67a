import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { loadFolder } from "../../src/harness/load-folder.ts";
import { accountOf } from "../../src/mail/account.ts";
import { Imap } from "../../src/mail/imap.ts";
import { trySignIn } from "../../src/mail/smtp.ts";
import { loosening } from "../../src/proposals/loosening.ts";
import { setClock } from "../serve/support.ts";
import { acting, calls, inTurn } from "../support/acting.ts";
import { startPitwall } from "../support/cli.ts";
import { folder, write } from "../support/folder.ts";
import { briefing, front, mocked } from "../support/harness.ts";
import {
  ENV,
  mailKeys,
  needsDovecot,
  PASSWORD,
  startDovecot,
  startProxy,
  startSmtp,
} from "../support/mail-servers.ts";
import { needs } from "../support/programs.ts";
import { loopback } from "../support/wire.ts";

const SIGN_IN = `user: a@example.com, password: "\${POST}"`;
const ofMail = ({ checks }) => checks.filter(({ name }) => name.startsWith("mail"));

test.each([
  ["tools: [Send]", "", /^error: Send needs "smtp"/],
  ["", "tool: Send\nargs: { body: Hi }", /^error: Send needs "smtp"/],
  ["", "for-each: { mailbox: INBOX }", /^error: A mailbox needs "imap"/],
  ["notify: [{ mail: [a@example.com] }]", "", /^error: A notice by mail needs "smtp"/],
  ['notify: [{ mail: ["a@example.com, b@example.com"] }]', "", /must be one address/],
  ["", "for-each: { mailbox: INBOX, since: 2027-02-30 }", /must be a date/],
  [`mail: { imap: imap.example.com, ${SIGN_IN} }`, "for-each: { mailbox: INBOX }", /such as imaps:\/\/imap/],
  [`mail: { smtp: "smtp://a:b@example.com", ${SIGN_IN} }`, "", /with no user, password or path/],
  ["mail: { imap: imaps://example.com }", "", /needs both "user" and "password"/],
  [`mail: { ${SIGN_IN}, oauth: { url: "http://example.com", client: a, scope: b } }`, "", /start with https/],
  ["mail: { user: a@example.com, password: hunter22 }", "", /^warning: Agents can read a password/],
  [`mail: { user: a@example.com, password: "\${UNSET}" }`, "", /^warning: UNSET is not set/],
])("check reports %j with the job %j", async (keys, job, problem) => {
  const { harness, root, url } = await mocked(ENV, () => "");
  write(root, { "HARNESS.md": briefing(url, keys), "jobs/j.md": front(`description: A.\n${job}`, "Go.") });
  const { problems } = await harness.check();
  expect(problems.map(({ severity, message }) => `${severity}: ${message}`)).toEqual([
    expect.stringMatching(problem),
  ]);
});

test.each([`\${POST}`, PASSWORD])(
  "the password %s reaches neither the model nor the store",
  async (password) => {
    const model = inTurn(calls(["Read", { file_path: "note.txt" }]), "Done.");
    const files = { ...ENV, "note.txt": `It is ${PASSWORD}.` };
    const keys = `mail:\n  user: a@example.com\n  password: ${password}`;
    const { harness, root, told } = await acting({ model, files, keys });
    await harness.ask("Go.");
    await harness.close();
    const stored = readdirSync(join(root, ".pitwall"))
      .filter((name) => name.startsWith("pitwall.db"))
      .map((name) => readFileSync(join(root, ".pitwall", name), "latin1"))
      .join();
    expect([told(), stored.includes("user: a@example.com"), stored.includes(PASSWORD)]).toEqual([
      ["1\tIt is [redacted]."],
      true,
      false,
    ]);
  },
);

test("a change to the account, to who is mailed or to who may mail loosens the harness", async () => {
  const load = async (keys) =>
    (await loadFolder(folder({ "HARNESS.md": front(keys) }), [], new Set())).harness;
  const account = (host, password) =>
    `mail: { smtp: "smtps://${host}", user: a@example.com, password: ${password} }\n`;
  const before = await load(
    `${account("example.com", "one")}notify: [{ mail: a@example.com, events: [failed] }]`,
  );
  const after = await load(
    `${account("example.net", "two")}notify: [{ mail: a@example.com, events: [done] }]\ntools: [Read, Send]`,
  );
  expect(loosening(before, after, [])).toEqual([
    "It mails notices and reports to a@example.com when a run is done.",
    'It sets mail.smtp to "smtps://example.net".',
    "It sets mail.password.",
    "It gives the briefing on its own Send.",
  ]);
});

test("only loopback may go without encryption", () => {
  const urls = [
    "imap://example.com",
    "imaps://example.com",
    "smtp://127.example.com",
    "smtps://localhost",
    "smtp://[::1]:25",
  ];
  const servers = urls.map((url) => accountOf({ [url.slice(0, 4)]: url }, {}).server(url.slice(0, 4)));
  expect(servers.map(({ port, tls }) => `${port} ${tls}`)).toEqual([
    "143 starttls",
    "993 from-the-start",
    "587 starttls",
    "465 from-the-start",
    "25 if-offered",
  ]);
});

describe.skipIf(needsDovecot() || needs("openssl"))("signing in", () => {
  let [plain, secure] = [];
  beforeAll(async () => {
    [plain, secure] = await Promise.all([
      startDovecot({ more: "auth_mechanisms = plain xoauth2" }),
      startDovecot({ isSecure: true }),
    ]);
    return () => Promise.all([plain.stop(), secure.stop()]);
  });

  test("doctor signs in to both servers and sends nothing, and a refusal does not show the password", async () => {
    const smtp = await startSmtp();
    const { harness, root } = await mocked(ENV, () => "OK", mailKeys({ imap: secure.port, smtp: smtp.port }));
    expect(ofMail(await harness.doctor())).toEqual([
      { name: "mail imap", ok: true, text: "Signed in, and opened INBOX." },
      { name: "mail smtp", ok: true, text: "Signed in. Nothing was sent." },
    ]);
    write(root, { ".env": "POST=oops\n" });
    const [imap, refused] = ofMail(await harness.doctor());
    expect([imap.ok, imap.text]).toEqual([false, expect.stringContaining("refused the sign-in")]);
    expect([refused.ok, refused.text]).toEqual([false, expect.stringContaining("[redacted] is wrong")]);
    expect(smtp.received).toEqual([]);
  });

  test("where STARTTLS is required, the password goes to no server that lacks it or has a doubtful certificate", async () => {
    const { signal } = new AbortController();
    const imap = (account) => new Imap(account).use(signal, async () => {});
    const smtp = (account) => trySignIn(account, signal);
    const bare = await startSmtp({ disabledCommands: ["STARTTLS"], allowInsecureAuth: true });
    for (const [signIn, port, problem] of [
      [imap, plain.port, "gave no encrypted connection"],
      [imap, secure.port, "certificate that is not trusted"],
      [smtp, bare.port, "gave no encrypted connection"],
      [smtp, (await startSmtp()).port, "certificate that is not trusted"],
    ]) {
      const proxy = await startProxy(port);
      const server = () => ({ label: "It", host: "127.0.0.1", port: proxy.port, tls: "starttls" });
      await expect(signIn({ ...accountOf({ user: "a", password: PASSWORD }, {}), server })).rejects.toThrow(
        problem,
      );
      expect(proxy.said).not.toMatch(/AUTH|LOGIN/);
    }
  });

  test("imaps and smtps need a certificate that is trusted", async () => {
    const smtp = await startSmtp({
      secure: true,
      key: readFileSync(secure.key),
      cert: readFileSync(secure.cert),
    });
    const servers = `imap: "imaps://localhost:${secure.securePort}", smtp: "smtps://localhost:${smtp.port}"`;
    const { harness, root } = await mocked(ENV, () => "OK", `sandbox: off\nmail: { ${servers}, ${SIGN_IN} }`);
    for (const { text } of ofMail(await harness.doctor())) expect(text).toContain("NODE_EXTRA_CA_CERTS");
    const { json } = await startPitwall(root, ["doctor", "--json"], {
      env: { NODE_EXTRA_CA_CERTS: secure.cert },
    }).ended;
    expect(ofMail(json).map(({ ok }) => ok)).toEqual([true, true]);
  });

  test("with oauth, the password buys a token, which is kept until it is about to expire", async () => {
    setClock(Date.now());
    const asked = [];
    const url = await loopback(async (request, response) => {
      const form = Object.fromEntries(new URLSearchParams(await text(request)));
      asked.push(form);
      // This Dovecot takes a token that equals its password.
      if (form.client_secret === "the-secret")
        response.end(JSON.stringify({ access_token: PASSWORD, expires_in: 3599 }));
      else
        response
          .writeHead(401)
          .end(JSON.stringify({ error: "invalid_client", error_description: `Not ${form.client_secret}.` }));
    });
    const smtp = await startSmtp({
      authMethods: ["XOAUTH2"],
      onAuth: ({ username, accessToken }, _, done) =>
        done(null, accessToken === PASSWORD ? { user: username } : {}),
    });
    const proxy = await startProxy(plain.port);
    const keys = `sandbox: off\n${mailKeys({ imap: proxy.port, smtp: smtp.port })}  oauth: { url: "${url}", client: app, scope: mail }`;
    const { harness, root } = await mocked({ ".env": "POST=the-secret\n" }, () => "OK", keys);
    const signsIn = async () => ofMail(await harness.doctor()).map(({ text }) => text.slice(0, 9));
    expect(await signsIn()).toEqual(["Signed in", "Signed in"]);
    expect(proxy.said).toContain("AUTHENTICATE XOAUTH2");
    expect(asked[0]).toEqual({
      grant_type: "client_credentials",
      client_id: "app",
      client_secret: "the-secret",
      scope: "mail",
    });
    asked.length = 0;
    for (const [minutes, tokens] of [
      [50, 0],
      [6, 1],
    ]) {
      setClock(Date.now() + minutes * 60_000);
      expect([await signsIn(), asked.length]).toEqual([["Signed in", "Signed in"], tokens]);
    }
    write(root, { ".env": "POST=an-old-secret\n" });
    expect(ofMail(await harness.doctor())[0].text).toContain("gave no token (Not [redacted].)");
  });
});

test("a secret is blanked in each form of sign-in that a server may repeat", () => {
  const { redact } = accountOf({ user: "a", password: PASSWORD }, {});
  for (const command of [PASSWORD, `a\0a\0${PASSWORD}`, `n,a=a,\x01auth=Bearer ${PASSWORD}\x01\x01`])
    expect(redact(`Bad ${Buffer.from(command).toString("base64")} here`)).toBe("Bad [redacted] here");
});

test.each([
  ["LOGINDISABLED", "refused the sign-in (Login is disabled)"],
  ["APPENDLIMIT=5", "takes no draft of this size"],
])(
  "an IMAP server with %s is not said to be out of reach, and is tried once",
  async (capability, problem) => {
    let connections = 0;
    const server = createServer((socket) => {
      connections++;
      socket.on("error", () => {}).write("* OK Ready\r\n");
      socket.on("data", (data) => {
        for (const [tag] of String(data).matchAll(/^\w+/gm))
          socket.write(`* CAPABILITY IMAP4rev1 ${capability}\r\n${tag} OK Done\r\n`);
      });
    });
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void server.close());
    const settings = { imap: `imap://127.0.0.1:${server.address().port}`, user: "a", password: PASSWORD };
    const append = (client) => client.append("Drafts", "Subject: Too long\r\n\r\n");
    await expect(new Imap(accountOf(settings, {})).use(new AbortController().signal, append)).rejects.toThrow(
      problem,
    );
    expect(connections).toBe(1);
  },
);
