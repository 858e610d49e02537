// Where an audit gets a server's tools from. No agent takes part.
import { once } from "node:events";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { embedded, startFake } from "../../fake-ghidra/ghidra-mcp/plugin.testkit.ts";
import { listServer } from "../audit/list-tools.ts";
import { entryOf } from "../audit/servers.ts";
import { git } from "../evidence/repository.testkit.ts";
import { withCachedCommit } from "../sandbox/environment.ts";
import { freePort, takenPorts } from "../sandbox/ports.ts";
import { BRIDGE, NODE, workspace } from "./workspace.testkit.ts";

async function listed(written, options = {}) {
  const listing = await listServer(entryOf("ghidra", written), options, undefined, new AbortController().signal);
  return { ...listing, names: listing.tools?.map(({ name }) => name) };
}

test.for([{ type: "sse" }, {}])("a server on SSE is listed at any path, with the entry %j", async (entry) => {
  const server = new McpServer({ name: "mine", version: "1" });
  server.registerTool("rename_it", {}, () => ({ content: [] }));
  let transport = null;
  const http = createServer((request, response) => {
    if (request.url.startsWith("/messages")) return transport.handlePostMessage(request, response);
    if (request.method !== "GET") return response.writeHead(405).end();
    transport = new SSEServerTransport("/messages", response);
    return server.connect(transport);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void http.close());
  await once(http, "listening");
  const url = `http://127.0.0.1:${http.address().port}/events`;
  expect(await listed({ ...entry, url })).toMatchObject({ names: ["rename_it"] });
});

test("a server that speaks only 2026-07-28 is listed at its URL", async () => {
  const port = await freePort();
  const server = execa(NODE, [packagePath("harness/e2e/valid-server.testkit.js"), "stateless", port], {
    reject: false,
  });
  onTestFinished(() => void server.kill());
  await vi.waitUntil(async () => (await takenPorts([port])).length > 0, 30_000);
  expect(await listed({ url: `http://127.0.0.1:${port}/mcp` })).toMatchObject({ names: ["hello"] });
});

const NEW_WRITE = { path: "/apply_news", method: "POST", category: "function", params: [] };
const OLD_READ = { path: "/get_metadata", method: "GET", category: "program", params: [] };
const bridge = { command: BRIDGE[0], args: BRIDGE.slice(1) };

test("a bridge has the tools of the checkout that its entry names", async () => {
  const endpoints = [OLD_READ, NEW_WRITE].map((route) => ({ ...route, servers: ["gui", "headless"] }));
  const { at } = workspace({
    "release/tests/endpoints.json": JSON.stringify({ endpoints }),
    "release/tests/conformance/snapshots/mcp_schema.snap": JSON.stringify({ tools: [OLD_READ, NEW_WRITE] }),
  });
  const { names, note } = await listed({ ...bridge, cwd: at("release/tests") });
  expect(names, note).toContain("apply_news");
  expect(names.filter((name) => /^(made_up_write|rename_function)$/.test(name))).toEqual([]);
});

test("with --backend it has the tools of that plugin, which gets no write", async () => {
  const write = { ...NEW_WRITE, effect: "write", servers: ["gui", "headless"] };
  const ghidra = await startFake({ lenient: true, contract: { ...embedded, routes: [...embedded.routes, write] } });
  const { names, note } = await listed(bridge, { backend: ghidra.plugin.url });
  expect(names, note).toContain("apply_news");
  expect(names).not.toContain("made_up_write");
  expect(ghidra.ofKind("request").filter(({ method }) => method !== "GET")).toEqual([]);
});

test("a git source of uv gets the commit that is in its cache", () => {
  const { at, write } = workspace({ "source.git/a": "" });
  git(at("source.git"), "init");
  git(at("source.git"), "commit", "--allow-empty", "-m", "One");
  git(at("source.git"), "tag", "v1");
  git(at("source.git"), "commit", "--allow-empty", "-m", "Two");
  const [head, tagged] = git(at("source.git"), "rev-parse", "HEAD", "v1").stdout.split("\n");
  const clone = at("cache/git-v1/db/0123");
  write("cache/git-v1/db/0123/a", "");
  git(clone, "init");
  git(clone, "fetch", at("source.git"), "HEAD:refs/remotes/origin/HEAD", "v1:refs/remotes/origin/tags/v1");
  write("cache/git-v1/db/0123/.git/FETCH_HEAD", `${head}\t\thttps://example.com/a/b\n`);
  vi.stubEnv("UV_CACHE_DIR", at("cache"));
  onTestFinished(() => void vi.unstubAllEnvs());

  const url = "git+https://example.com/a/b.git";
  const unknown = [`${url}@v2`, "git+https://example.com/a/bc"];
  expect([url, `--from=${url}@v1#subdirectory=c`, ...unknown].map(withCachedCommit)).toEqual([
    `${url}@${head}`,
    `--from=${url}@${tagged}#subdirectory=c`,
    ...unknown,
  ]);
});
