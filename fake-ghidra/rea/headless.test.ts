import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { onLines } from "../../cases/format/io/lines.ts";
import { admit, optionsIn } from "./command-line.ts";
import { FakeHeadless } from "./headless.ts";
import { REA_3_1_0 as profile } from "./profile-3.1.0.ts";
import { readRequest } from "./requests.ts";

const TOKEN = "made-up-token";
const ARGS = ". p -import binary -readOnly -max-cpu 2 -scriptPath . -postScript Bridge.java session.json";
const request = (method, params = {}, more = {}) => JSON.stringify({ id: 7, token: TOKEN, method, params, ...more });
const until = (check) => vi.waitFor(check, { timeout: 60_000 });

/** What a server prepares before a launch, in a folder whose name needs quoting. */
function prepared(changes = {}) {
  const folder = mkdtempSync(join(tmpdir(), "it's $rea "));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const descriptor = {
    ...{ schema_version: 2, transport: "unix-socket", endpoint_path: join(folder, "bridge.sock"), token: TOKEN },
    ...{ run_id: "run", provider_version: "12.1.2", profile_digest: "digest" },
    target_sha256: createHash("sha256").update("bytes").digest("hex"),
    ...changes,
  };
  const files = { binary: "bytes", "Bridge.java": "", "session.json": JSON.stringify(descriptor) };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return { folder, descriptor };
}

async function launched() {
  const { folder, descriptor } = prepared();
  const events = [];
  const fake = new FakeHeadless({ name: "main", profile, folder, onEvent: (event) => events.push(event) });
  await fake.listen();
  onTestFinished(() => fake.close());
  const ghidra = spawn(join(fake.installation.ghidra, "support/analyzeHeadless"), ARGS.split(" "), { cwd: folder });
  const exit = once(ghidra, "exit").then(([code]) => code);
  await until(() => expect(events).toHaveLength(2));
  const socket = connect(descriptor.endpoint_path);
  const replies = [];
  onLines(socket, (line) => replies.push(JSON.parse(line)));
  return { folder, fake, events, exit, socket, replies, send: (...sent) => socket.write(`${request(...sent)}\n`) };
}

test.each([
  [ARGS.replace("-readOnly ", ""), {}, "missing-parameter", "lacks readOnly"],
  [`${ARGS} -overwrite`, {}, "undeclared-parameter", "has overwrite"],
  [`${ARGS} more`, {}, "undeclared-parameter", "has more"],
  [ARGS.replace("2", "two"), {}, "malformed-request", "max-cpu"],
  [ARGS.replace("Bridge", "Other"), {}, "malformed-request", "Other.java"],
  [ARGS, { schema_version: undefined }, "missing-parameter", "lacks schema_version"],
  [ARGS, { provider_version: "12.1.4" }, "malformed-request", "must be 12.1.2"],
  [ARGS, { target_sha256: "0".repeat(64) }, "malformed-request", "digest"],
])("the launch %s with %j is refused", (args, changes, code, words) => {
  const { violations } = admit(profile, optionsIn(args.split(" "), profile), prepared(changes).folder);
  expect(violations).toMatchObject([{ code, message: expect.stringContaining(words) }]);
});

test.each([
  ["text", "ping", "malformed-request", true],
  ["a key beside the four", request("ping", {}, { jsonrpc: "2.0" }), "malformed-request", true],
  ["too many characters", request("x".repeat(256 * 1024)), "malformed-request", true],
  ["another token", request("ping", {}, { token: "other" }), "bad-token", true],
  ["an unknown method", request("constructor"), "unknown-route", false],
  ["a default left out", request("list_segments"), "missing-parameter", false],
  ["an unknown parameter", request("shutdown", { force: true }), "undeclared-parameter", false],
  [
    "too long a page",
    request("list_procedures", { document: null, offset: 0, limit: 501 }),
    "malformed-request",
    false,
  ],
])("a request with %s is refused", (_, line, code, isLast) => {
  const read = readRequest(line, profile, { descriptor: { token: TOKEN } });
  expect(read).toMatchObject({ violations: [{ code }], isLast, id: isLast ? 1 : 7 });
});

test("requests are answered in order, the token is nowhere, and shutdown ends the process", async () => {
  const { folder, fake, events, exit, replies, send } = await launched();
  fake.scripts.set("/list_documents", [{ hold: "slow" }]);
  send("list_documents");
  send("shutdown");
  await until(() => expect(events).toHaveLength(4));
  fake.scripts.release("slow");
  expect(await exit).toBe(0);
  await until(() => expect(replies).toMatchObject([{ result: ["binary"] }, { result: { shutdown: true } }]));
  expect(JSON.stringify(events)).not.toContain(TOKEN);
  expect(existsSync(join(folder, "session.json"))).toBe(false);

  const java = (...args) => spawnSync(join(fake.installation.java, "bin/java"), args, { encoding: "utf8" });
  expect(java("-XshowSettings:properties", "-version").stderr).toContain(`java.home = ${folder}/jdk\n`);
  expect(java("ghidra.Ghidra").status).toBe(1);
});

test("a busy Ghidra outlives its client until its work is done", async () => {
  const { fake, events, exit, socket, send } = await launched();
  fake.scripts.set("/list_documents", [{ hold: "slow" }]);
  send("list_documents");
  socket.end();
  await until(() => expect(events.at(-1)).toMatchObject({ kind: "hangup", request: 2 }));
  expect(fake.pids).toHaveLength(1);
  fake.scripts.release("slow");
  expect(await exit).toBe(1);
  expect(events.at(-1).kind).toBe("hangup");
});
