import { expect, test } from "vitest";
import {
  findSecrets,
  keysAmong,
  secretsInCommand,
  secretsInSettings,
  secretsInVariable,
  textsToMask,
} from "./find-secrets.ts";
import { maskText } from "./secrets.ts";

const maskedIn = (settings) => maskText(JSON.stringify(settings), textsToMask(secretsInSettings(settings)));

test.each([
  ...["true", "headless", "write-lost", "DEBUG", "30000", "1073741824", "11.3.2", "127.0.0.1:8089", "0x00401000"],
  ...["/opt/ghidra_11.3.2_PUBLIC", "./logs/bridge.log", "/usr/lib:/opt/other/lib", "firmware_v2.bin", "xref, comment"],
  ...["http://localhost:8080/mcp?transport=sse", `\${url}/api/v1`, `\${host}:\${port}`, `Bearer \${token}`, ""],
  ...["http://localhost:4873/@scope/name", "git+https://example.test/a/b@v1.2"],
])("the value %j is plainly no secret", (value) => {
  expect(secretsInVariable("ANY", value)).toEqual([]);
});

test.each([
  ...["hunter22", "correct-horse-battery", "correct horse battery", "ABCD-1234-EFGH-5678", "123456789012345"],
  ...["/k8Zq+1xWm/Qp7Lr0aBvT3c=", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY", "p@ss/w0rd!", "0f3bc2a94d1e47b8"],
])("the value %j is a secret under any name", (value) => {
  expect(secretsInVariable("ANY", value).map((secret) => secret.value)).toContain(value);
});

test.each([
  ["http://me:a/b@c9@localhost/", "a/b@c9"],
  ["http://me:12/34x@localhost/", "12/34x"],
  ["http://me:a?b#c9@localhost/", "a?b#c9"],
  ["http://me:a%2Fb%40c9@localhost/", "a/b@c9"],
  ["https://made-up-0123456789@localhost/", "made-up-0123456789"],
  ["http://localhost/?page=first&sig=made-up-0123456789#end", "made-up-0123456789"],
  [`\${url}/?licence=made-up-0123456789`, "made-up-0123456789"],
  ["https://localhost/hooks/Zq8xW3mK9pL2vB7n/mcp", "Zq8xW3mK9pL2vB7n"],
])("the URL %s holds a secret", (url, secret) => {
  expect(findSecrets({}, [url])).toContain(secret);
  expect(textsToMask(secretsInVariable("ANY", url))).toContain(secret);
});

test("by name and form, ordinary flags and variables are left alone", () => {
  const env = { GHIDRA_MCP_AUTH_TOKEN: " from-env ", PROXY: "http://me:from-url@localhost", MODE: "some-long-mode" };
  const command =
    "docker run -p 8080 -u 1000:1000 --api-key from-flag --token=from-pair --max-tokens 4096 --no-token x";
  expect(findSecrets(env, command.split(" ")).sort()).toEqual(["from-env", "from-flag", "from-pair", "from-url"]);
});

test.each([
  ["--header", "Authorization: Bearer made-up-0123456789"],
  ["--header", "authorization: bearer made-up-0123456789"],
  ["--header", "Authorization: ApiKey made-up-0123456789"],
  ["--header", "Cookie: theme=dark; session=made-up-0123456789"],
  ["--auth", "made-up-0123456789"],
  ["--licenseKey", "made-up-0123456789"],
  ["--sshKey", "made-up-0123456789"],
  ["--passphrase=made-up-0123456789"],
  ["AUTH_HEADER=Basic made-up-0123456789"],
  ["env", "LICENCE=made-up-0123456789"],
  ["--header=X-Api-Key: made-up-0123456789"],
  ["--settings", '{"token": "made-up-0123456789"}'],
  ["sh", "-c", "exec server --token 'made-up-0123456789'"],
])("a secret is found in its place inside the words %s %s", (...command) => {
  expect(findSecrets({}, command)).toContain("made-up-0123456789");
  for (const [index, secrets] of secretsInCommand(command).entries()) {
    for (const { value, at } of secrets) expect(command[index].slice(at, at + value.length)).toBe(value);
  }
});

test.each([
  "curl -u admin:PW",
  "curl -su 'admin:PW' http://localhost",
  "curl -u admin:'PW'",
  "curl --user=admin:PW",
  "curl -uadmin:PW",
  'curl -H "X-Api-Key: PW"',
  "curl http://admin:PW@localhost",
  "sshpass -p PW ssh host",
  '/usr/bin/sshpass -p "PW" ssh host',
  "sshpass -pPW",
  "mysql -u root -pPW",
  "docker login -u me -p PW",
  "redis-cli -a PW",
  "NAME_TOKEN=PW cmd",
  'cd x && export LICENCE="PW"; cmd',
  "tool --password PW",
])("the password in the rule %s is masked, however the agent spells its rules", (written) => {
  for (const password of ["hunter2", "Zq8/x@W3.mK9", "correct-horse-battery"]) {
    const command = written.replace("PW", password);
    const spellings = [
      { permissions: { allow: [`Bash(${command}:*)`, `Bash(${command})`] } },
      { tools: { allowed: [`run_shell_command(${command})`] } },
      { permission: { bash: { [`${command} *`]: "allow" } } },
      { permission: { bash: { [`${command}*`]: "allow" } } },
      { hooks: { PreToolUse: [{ command }] } },
    ];
    for (const settings of spellings) expect(maskedIn(settings)).not.toContain(password);
  }
});

test("a password is found in one of Codex's rules, and a very short one is masked with its user", () => {
  expect(maskedIn('prefix_rule(pattern = ["sshpass", "-p", "hunter2"], decision = "allow")')).not.toContain("hunter2");
  expect(maskedIn(["Bash(curl -u admin:pw:*)", "Bash(pwd)"])).toBe('["Bash(curl -u [redacted]:*)","Bash(pwd)"]');
});

test("rules that hold no secret stay whole", () => {
  const allow = ["Bash(ssh -p 2222:*)", "Bash(mkdir -p build)", "Bash(curl -u me:$PW:*)", "Bash(CI=true npm test:*)"];
  const more = ["Bash(git push -u origin:*)", "Bash(curl -u:*)", "mcp__ghidra__get_utf16le_string", "Read(./.env)"];
  const settings = {
    allow: [...allow, ...more],
    permission: { get_token: "deny" },
    model: "claude-sonnet-4-5-20250929",
  };
  expect(maskedIn(settings)).toBe(JSON.stringify(settings));
});

test("a setting's variables and headers go by origin, and a key under any name by its form", () => {
  const [env, headers] = [{ LICENCE: "correct-horse-battery" }, { "X-Team": "another-long-phrase" }];
  expect(maskedIn({ env, headers, other: "Zq8xW3mK9pL2vB7n" })).not.toMatch(/horse|phrase|Zq8x/);
});

test("a server's key is told from the key of a table", () => {
  const sent = { api_key: "swordfish", key: "function_name", sort_key: "address", page_token: "second", limit: "10" };
  expect(keysAmong(sent)).toEqual([["api_key", "swordfish"]]);
});

test.each([
  ...["ghidra2024", "myKey123", "s3cr3tpw", "0badc0de1"].map((key) => [key, true]),
  ...["FUN_00401000", "0x00401000", "4198400123", "utf16le", "Decompiler"].map((key) => [key, false]),
])("key=%s is a server's key: %s", (key, isKey) => {
  expect(keysAmong({ key })).toEqual(isKey ? [["key", key]] : []);
});
