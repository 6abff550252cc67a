// Takes docs/console.png: a result of the resume screener's scripted demo, beside its document.
// It needs a build, and Chromium on the PATH.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const fromProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "pitwall-picture-"));
const folder = join(scratch, "resume-screener");
const pitwall = (...words) => [fromProject("dist/cli/pitwall.cjs"), "-C", folder, ...words, "--json"];
const demo = { env: { PITWALL_MODEL: "script/demo.yaml" } };

cpSync(fromProject("examples/resume-screener"), folder, { recursive: true });
await once(spawn(process.execPath, pitwall("run", "screen"), { ...demo, stdio: "ignore" }), "close");
const server = spawn(process.execPath, pitwall("serve", "--port", "0"), demo);
const browser = chromium.launch({
  executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
});
try {
  await once(server.stdout, "data");
  const { link } = JSON.parse(
    execFileSync(process.execPath, pitwall("token", "add", "Recruiter", "--role", "decide"), demo),
  );
  const page = await (await browser).newPage({
    viewport: { width: 1360, height: 860 },
    deviceScaleFactor: 1.5,
  });
  await page.goto(link);
  await page.getByRole("link", { name: "Screen", exact: true }).click();
  await page.getByRole("link", { name: "ada-okafor.pdf" }).click();
  await page.locator("button.quote").first().click();
  await page.locator(".source .shown").first().waitFor();
  await page.waitForFunction(() => [...document.images].every(({ complete }) => complete));
  await page.evaluate(() => scrollTo(0, 0));
  await page.screenshot({ path: fromProject("docs/console.png") });
} finally {
  server.kill();
  await (await browser).close();
  rmSync(scratch, { recursive: true, force: true });
}
