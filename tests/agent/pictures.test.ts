import { describe, expect, test } from "vitest";
import { folder, write } from "../support/folder.ts";
import { front, mocked, open } from "../support/harness.ts";
import { FILESYSTEM_SERVER } from "../support/mcp-servers.ts";
import { picture } from "../support/picture.ts";
import { calling } from "../support/pipeline.ts";
import { APIS, wire } from "../support/wire.ts";

const PNG = picture();
const DATA = PNG.toString("base64");
const NOT_SHOWN = "this model does not take pictures";
const looking = ({ turn }) => (turn === 0 ? calling("Read", { file_path: "chart.png" }) : "Seen.");

/** How each format carries a picture. */
const SENT = {
  anthropic: { type: "image", source: { type: "base64", media_type: "image/png", data: DATA } },
  openai: { type: "input_image", image_url: `data:image/png;base64,${DATA}` },
  google: { inlineData: { mimeType: "image/png", data: DATA } },
  "openai-compatible": { type: "image_url", image_url: { url: `data:image/png;base64,${DATA}` } },
};

async function harnessOn(api, handler, keys) {
  const { url, requests } = await wire(api, handler);
  const settings = `model: lab/m\nproviders: { lab: { url: "${url}", api: ${api} } }\nretry: { attempts: 1 }`;
  const root = folder({ "HARNESS.md": front(`${settings}\n${keys}`, "You look."), "chart.png": PNG });
  return { root, requests, harness: await open(root) };
}

const objectsIn = (value) =>
  typeof value === "object" && value !== null ? [value, ...Object.values(value).flatMap(objectsIn)] : [];

describe.each(APIS)("in the format of %s", (api) => {
  test("Read gives a picture to the model", async () => {
    const { harness, requests } = await harnessOn(api, looking, "tools: [Read]");
    const { run, output } = await harness.ask("Look.");
    expect([output, requests.length]).toEqual(["Seen.", 2]);
    expect(objectsIn(requests[1].body)).toContainEqual(SENT[api]);
    expect(JSON.stringify(await harness.show(run))).not.toContain(DATA);
  });

  test("a picture in the result of a real MCP server reaches the model", async () => {
    const server = JSON.stringify({ command: process.execPath, args: [FILESYSTEM_SERVER, "."] });
    const { harness, requests } = await harnessOn(
      api,
      ({ turn }) => (turn === 0 ? calling("mcp__fs__read_media_file", { path: "chart.png" }) : "Seen."),
      `tools: [mcp__fs__read_media_file]\nmcp: { fs: ${server} }\npermissions: { allow: [mcp__fs] }`,
    );
    expect((await harness.ask("Look.")).output).toBe("Seen.");
    expect(objectsIn(requests[1].body)).toContainEqual(SENT[api]);
    expect(requests[1].text).toContain("[Picture 1]");
  });
});

test.each([
  [400, "unknown variant `image_url`, expected `text`"],
  [404, "No endpoints found that support image input"],
  [500, "image input is not supported"],
])(
  "a model whose server refuses a picture with a %i is told that it cannot see it",
  async (status, message) => {
    const { harness, requests } = await harnessOn(
      "openai-compatible",
      (request) => (JSON.stringify(request.body).includes(DATA) ? { status, message } : looking(request)),
      "tools: [Read]",
    );
    expect((await harness.ask("Look.")).output).toBe("Seen.");
    expect(requests.map(({ text }) => text.includes(NOT_SHOWN))).toEqual([false, false, true]);
  },
);

test("a model that Ollama says has no vision is sent no picture, and the next of the order is", async () => {
  const blind = await wire(
    "openai-compatible",
    (request) => (request.turn === 0 ? looking(request) : { status: 503 }),
    {
      "/api/show": () => ({ capabilities: ["completion", "tools"] }),
    },
  );
  const seeing = await wire("anthropic", looking);
  const providers = { ollama: { url: blind.url }, lab: { url: seeing.url, api: "anthropic" } };
  const keys = `model: [ollama/big:70b, lab/m]\nproviders: ${JSON.stringify(providers)}\nretry: { attempts: 1 }\ntools: [Read]`;
  const harness = await open(folder({ "HARNESS.md": front(keys, "You look."), "chart.png": PNG }));
  expect((await harness.ask("Look.")).output).toBe("Seen.");
  expect([blind.requests[1].text.includes(NOT_SHOWN), JSON.stringify(blind.requests).includes(DATA)]).toEqual(
    [true, false],
  );
  expect(objectsIn(seeing.requests[0].body)).toContainEqual(SENT.anthropic);
});

test("a run that goes on in another process still has the picture, although its file has changed", async () => {
  const { root, harness, requests } = await mocked(
    { "chart.png": PNG },
    (request) => (request.turn === 1 ? calling("AskUser", { question: "Go on?" }) : looking(request)),
    "tools: [Read, AskUser]",
  );
  const { waiting } = await harness.ask("Look.");
  await harness.close();
  write(root, { "chart.png": picture(9) });
  expect((await (await open(root)).answer(waiting[0].id, "Yes.")).output).toBe("Seen.");
  expect(objectsIn(requests[2].body)).toContainEqual(SENT["openai-compatible"]);
});

test.each([
  ["a PNG under another name is known by its bytes", "chart.jpg", PNG, "[The picture chart.jpg]"],
  [
    "one that is too large is refused",
    "chart.png",
    Buffer.concat([PNG, Buffer.alloc(4e6)]),
    "limit of 3.75 MB",
  ],
  ["a file that only has the name of one is refused", "chart.png", "Not a picture.", "cannot be read"],
])("%s", async (_, file_path, bytes, told) => {
  const { harness, requests } = await mocked(
    { [file_path]: bytes },
    ({ turn }) => (turn === 0 ? calling("Read", { file_path }) : "Done."),
    "tools: [Read]",
  );
  await harness.ask("Look.");
  expect(requests[1].text).toContain(told);
  expect(JSON.stringify(requests[1].body).includes("data:image/png")).toBe(bytes === PNG);
});

test("a passing fault that happens to speak of vision does not cost the model its picture", async () => {
  const { harness, requests } = await harnessOn(
    "openai-compatible",
    (request, number) =>
      number === 1 ? { status: 503, message: "llama-vision is overloaded" } : looking(request),
    "tools: [Read]",
  );
  const { run, status } = await harness.ask("Look.");
  expect([status, (await harness.resume(run)).output]).toEqual(["failed", "Seen."]);
  expect(objectsIn(requests[2].body)).toContainEqual(SENT["openai-compatible"]);
});

test("a small window gets the pictures that fit, and is told of the rest", async () => {
  const calls = Array(4).fill({ tool: "Read", args: { file_path: "chart.png" } });
  const { url, requests } = await wire("openai-compatible", ({ turn }) => (turn === 0 ? { calls } : "Seen."));
  const keys = `model: lab/m\nproviders: { lab: { url: "${url}", window: 4096 } }\ntools: [Read]`;
  await (await open(folder({ "HARNESS.md": front(keys, "You look."), "chart.png": PNG }))).ask("Look.");
  expect(requests).toHaveLength(2);
  expect(
    [DATA, "A picture is left out"].map((part) => JSON.stringify(requests[1].body).split(part).length - 1),
  ).toEqual([2, 2]);
});
