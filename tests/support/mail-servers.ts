// A real Dovecot, an SMTP server and a TCP proxy that can cut connections, all on loopback.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { ImapFlow } from "imapflow";
import PostalMime from "postal-mime";
import { SMTPServer } from "smtp-server";
import { onTestFinished, vi } from "vitest";
import { freePort } from "./postgres-server.ts";
import { needs } from "./programs.ts";

export const PASSWORD = "correct horse battery";
const DOVECOT = "/usr/sbin/dovecot";

/** Debian keeps Dovecot in a folder that only root has on its PATH. */
export const needsDovecot = () => !existsSync(DOVECOT) && needs("dovecot");

const run = (program, ...args) => execFileSync(program, args, { encoding: "utf8", stdio: "pipe" }).trim();

/** Any name signs in with PASSWORD, and gets mailboxes of its own. With `isSecure` it has a certificate for localhost. */
export async function startDovecot({ isSecure = false, more = "" } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "pitwall-dovecot-"));
  chmodSync(folder, 0o755);
  mkdirSync(join(folder, "mail"));
  chmodSync(join(folder, "mail"), 0o777);
  // Dovecot refuses to read mail as root.
  const user = process.getuid() === 0 ? "nobody" : run("id", "-un");
  const group = run("id", "-gn", user);
  const [port, securePort] = [await freePort(), isSecure ? await freePort() : 0];
  const [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost";
  if (isSecure) run("openssl", ...request.split(" "), "-keyout", key, "-out", cert);
  writeFileSync(
    join(folder, "dovecot.conf"),
    `base_dir = ${folder}/run
state_dir = ${folder}/state
log_path = ${folder}/log
protocols = imap
listen = 127.0.0.1
${isSecure ? `ssl_cert = <${cert}\nssl_key = <${key}` : "ssl = no"}
auth_failure_delay = 0
default_login_user = ${user}
default_internal_user = ${user}
default_internal_group = ${group}
first_valid_uid = 1
mail_location = maildir:~/Maildir
mail_fsync = never
${more}
passdb {
  driver = static
  args = password={PLAIN.b64}${btoa(PASSWORD)}
}
userdb {
  driver = static
  args = uid=${user} gid=${group} home=${folder}/mail/%u
}
namespace inbox {
  inbox = yes
  mailbox Unsent {
    special_use = \\Drafts
    auto = create
  }
}
service anvil {
  chroot =
  unix_listener anvil-auth-penalty {
    mode = 0
  }
}
service imap-login {
  chroot =
  inet_listener imap {
    port = ${port}
  }
  inet_listener imaps {
    port = ${securePort}
  }
}
`,
  );
  const server = spawn(DOVECOT, ["-F", "-c", join(folder, "dovecot.conf")], {
    stdio: ["ignore", "ignore", "inherit"],
  });
  const [ended, quit] = [once(server, "exit"), () => server.kill("SIGTERM")];
  process.on("exit", quit);
  await vi.waitFor(
    async () => {
      const probe = connect(port, "127.0.0.1");
      await once(probe, "data").finally(() => probe.destroy());
    },
    { timeout: 20_000 },
  );

  let count = 0;
  /** A new account, with a connection of the test's own that stands for a person's mail program. */
  async function account() {
    const name = `hiring${++count}@example.com`;
    const auth = { user: name, pass: PASSWORD };
    const client = new ImapFlow({ host: "127.0.0.1", port, auth, doSTARTTLS: false, logger: false });
    await client.on("error", () => {}).connect();
    onTestFinished(() => client.close());
    /** Each message of a mailbox, parsed, with its UID, flags and bytes. */
    async function messages(path) {
      const { exists } = await client.mailboxOpen(path, { readOnly: true });
      const rows = exists ? await client.fetchAll("1:*", { source: true, flags: true }) : [];
      await client.mailboxClose();
      const read = async ({ uid, flags, source }) => ({
        ...(await PostalMime.parse(source)),
        ...{ uid, flags: [...flags].sort(), source: source.toString() },
      });
      return Promise.all(rows.map(read));
    }
    return { user: name, client, messages, maildir: join(folder, "mail", name, "Maildir") };
  }
  async function stop() {
    process.off("exit", quit);
    quit();
    await ended;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
  return { port, securePort, cert, key, account, stop };
}

/** Keeps what it is sent in `received`. `taken` runs once it has a message, and before it says so. */
export async function startSmtp({ taken = () => {}, ...options } = {}) {
  const received = [];
  const server = new SMTPServer({
    disableReverseLookup: true,
    closeTimeout: 1,
    logger: false,
    onAuth: ({ username, password }, _, done) =>
      password === PASSWORD ? done(null, { user: username }) : done(new Error(`${password} is wrong`)),
    onRcptTo: ({ address }, _, done) => done(address.startsWith("nobody") ? new Error("No such user") : null),
    async onData(stream, { envelope, secure }, done) {
      // A client that is killed in the middle of a message has sent nothing.
      const source = await buffer(stream).catch(() => undefined);
      if (!source) return;
      const recipients = envelope.rcptTo.map(({ address }) => address);
      const message = { ...(await PostalMime.parse(source)), source, recipients, secure };
      received.push(message);
      done((await taken(message)) ?? null);
    },
    ...options,
  }).on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => new Promise((resolve) => server.close(resolve)));
  return { port: server.server.address().port, received };
}

/** Passes connections on to `port`. `said` is what clients sent, and `hear` and `hearReply` may hold up each piece. */
export async function startProxy(port) {
  const sockets = new Set();
  const proxy = {
    said: "",
    connections: 0,
    hear: () => {},
    hearReply: () => {},
    cut() {
      for (const socket of sockets) socket.destroy();
    },
  };
  async function relay(from, to, listen) {
    sockets.add(from.on("error", () => {}));
    try {
      for await (const bytes of from) {
        await listen(bytes.toString("latin1"));
        to.write(bytes);
      }
    } catch {
      // The connection has been cut.
    }
    sockets.delete(from);
    to.end();
  }
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    proxy.connections++;
    void relay(near, far, (said) => {
      proxy.said += said;
      return proxy.hear(said);
    });
    void relay(far, near, (said) => proxy.hearReply(said));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    proxy.cut();
    server.close();
  });
  return Object.assign(proxy, { port: server.address().port });
}

/** An application, as the bytes of a message. A header that is given as null is left out. */
export function application(number, headers = {}, body = `Item number ${number}.`) {
  const all = {
    From: `Applicant ${number} <a${number}@example.org>`,
    To: "hiring@example.com",
    Subject: `Application ${number}`,
    Date: "Mon, 04 Jan 2027 09:00:00 +0000",
    "Message-ID": `<m${number}@example.org>`,
    ...headers,
  };
  const lines = Object.entries(all).flatMap(([name, value]) => (value === null ? [] : `${name}: ${value}`));
  return `${lines.join("\r\n")}\r\n\r\n${body}\r\n`;
}

/** The `mail` key for these ports. Its password is in `ENV`, under a name that does not give it away. */
export function mailKeys({ user = "hiring@example.com", imap, smtp }) {
  const servers = Object.entries({ imap, smtp }).flatMap(([name, port]) =>
    port ? `  ${name}: ${name}://127.0.0.1:${port}\n` : [],
  );
  return `mail:\n${servers.join("")}  user: ${user}\n  password: \${POST}\n`;
}

export const ENV = { ".env": `POST=${PASSWORD}\n` };
