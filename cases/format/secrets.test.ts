import { expect, test } from "vitest";
import { findSecrets, maskJson } from "./secrets.ts";

test("secrets are found by the name of their variable or flag, and in URLs", () => {
  const env = { GHIDRA_MCP_AUTH_TOKEN: " from-env ", PROXY: "http://me:from-url@localhost", PYTHONPATH: "/src" };
  const command = [
    "server",
    "--api-key",
    "from-flag",
    "--token=from-pair",
    "--max-tokens",
    "4096",
    "--no-token",
    "--lazy",
  ];
  expect(findSecrets(env, command).sort()).toEqual(["from-env", "from-flag", "from-pair", "from-url"]);
});

test("a URL's query can hold secrets", () => {
  const words = ["http://localhost/mcp?page=first&api_key=from-query#end", "ws_url=ws://localhost/?token=from-flag"];
  expect(findSecrets({}, words)).toEqual(["from-query", "from-flag"]);
});

test("masking keeps JSON valid, whatever the secret looks like", () => {
  const json = JSON.stringify({ id: 1234, text: 'a"b\\c and 1234' });
  expect(JSON.parse(maskJson(json, ['a"b\\c', "1234"]))).toEqual({ id: 1234, text: "[redacted] and [redacted]" });
});
