import { expect, test } from "vitest";
import { listOther } from "./list-tools.ts";
import { serversIn } from "./servers.ts";
import { user } from "./settings.testkit.ts";

async function standInFor(url, allow = []) {
  const files = {
    ".mcp.json": { mcpServers: { other: { url } } },
    ".claude/settings.json": { permissions: { allow } },
  };
  const found = user(files).find("claude");
  return (await listOther(serversIn(found)[0], found, new AbortController().signal)).map(({ name }) => name);
}

test.for(["https://mcp.example.com/mcp", "https://mcp.context7.com.example.com/mcp"])(
  "a name does not show where it leads, so %s gets a stand-in",
  async (url) => {
    expect(await standInFor(url)).toEqual(["any_tool", "any_read"]);
  },
);

test("the stand-in has each tool that a rule names, also a long one", async () => {
  const tool = "add_pull_request_review_comment_to_pending_review";
  expect(await standInFor("https://mcp.example.com/mcp", [`mcp__other__${tool}`])).toContain(tool);
});
