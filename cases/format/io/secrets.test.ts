import { expect, test } from "vitest";
import { findSecrets, findSecretsInSettings, maskJson, maskText } from "./secrets.ts";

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

test.each([
  ["--header", "Authorization: Bearer made-up-0123456789"],
  ["--header", "authorization: bearer made-up-0123456789"],
  ["--header", "Authorization: ApiKey made-up-0123456789"],
  ["--header", "Cookie: theme=dark; session=made-up-0123456789"],
  ["https://made-up-0123456789@localhost/"],
  ["--auth", "made-up-0123456789"],
  ["--licenseKey", "made-up-0123456789"],
  ["AUTH_HEADER=Basic made-up-0123456789"],
  ["--header=X-Api-Key: made-up-0123456789"],
  ["--settings", '{"token": "made-up-0123456789"}'],
])("a secret is found inside the words %s", (...command) => {
  expect(findSecrets({}, command)).toContain("made-up-0123456789");
});

test("a secret is also masked where a URL has encoded it", () => {
  expect(maskJson('"GET /?k=a%2Fb%2Bc%3D"', ["a/b+c="])).toBe('"GET /?k=[redacted]"');
});

test("a key is masked by its form alone, and ordinary text is not", () => {
  const key = `sk-ant-${"a1".repeat(12)}`;
  expect(maskText(`used ${key} for Bearer tokens in sk-learn`, [])).toBe(
    "used [redacted] for Bearer tokens in sk-learn",
  );
  expect(findSecretsInSettings({ primaryApiKey: key, permission: { get_token: "deny" } })).toEqual([key]);
});
