import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { scratchFolder, startFake } from "../../fake-ghidra/ghidra-mcp/plugin.testkit.ts";
import { serveGhidraCommand } from "./serve-ghidra.ts";

async function serve(args, env = {}) {
  const module = pathToFileURL(packagePath("dist", "harness", "cli", "serve-ghidra.js"));
  const script = `await (await import("${module}")).serveGhidraCommand().parseAsync(process.argv.slice(1), { from: "user" })`;
  const child = execa(process.execPath, ["--input-type=module", "--eval", script, "--", ...args], {
    env,
    extendEnv: false,
    reject: false,
  });
  onTestFinished(() => void child.kill());
  const { value: address } = await child[Symbol.asyncIterator]().next();
  const stop = (signal) => {
    child.kill(signal);
    return child;
  };
  return { address, stop };
}

test("serves with the token from the environment, and logs all but the token", async () => {
  const log = join(scratchFolder(), "log.jsonl");
  const token = "s3cret/token";
  const { address, stop } = await serve(["--server", "headless", "--log", log], { GHIDRA_MCP_AUTH_TOKEN: token });
  const get = async (query, headers) => (await fetch(`${address}/list_methods?${query}`, { headers })).status;
  expect(await get("", { authorization: `Bearer ${token}` })).toBe(200);
  expect(await get(`token=${encodeURIComponent(token)}`)).toBe(401);
  expect(await stop("SIGTERM")).toMatchObject({ exitCode: 0, stdout: address, stderr: "" });

  const text = readFileSync(log, "utf8");
  expect(text).not.toContain("s3cret");
  expect(
    text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { kind: "request", profile: "headless", violations: [] },
    { kind: "reply", status: 200 },
    { kind: "request", query: { token: "<token>" }, violations: [{ code: "bad-token" }, { parameter: "token" }] },
    { kind: "reply", status: 401 },
  ]);
});

test("removes its socket on Ctrl-C", async () => {
  const socket = join(scratchFolder(), "ghidra-1.sock");
  const { address, stop } = await serve(["--socket", socket]);
  expect([address, existsSync(socket)]).toEqual([socket, true]);
  expect([(await stop("SIGINT")).exitCode, existsSync(socket)]).toEqual([0, false]);
});

test("refuses bad options and a taken port", async () => {
  const taken = String((await startFake()).plugin.port);
  for (const [args, message] of [
    [["--port", taken], /in use\. Choose another port/],
    [["--port", "65536"], /0 to 65535/],
    [["--port", "1", "--socket", "a"], /not both/],
    [["--server", "cloud"], /gui, socket, headless/],
    [["--socket", ""], /--socket is empty/],
    [["--log", join(scratchFolder(), "no", "log")], /log cannot be written/],
    [["--contract", scratchFolder()], /holds neither/],
  ]) {
    const run = serveGhidraCommand().parseAsync(args, { from: "user" });
    await expect(run).rejects.toMatchObject({ name: "InputError", message: expect.stringMatching(message) });
  }
});
