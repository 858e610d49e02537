import { join } from "node:path";
import { expect, test } from "vitest";
import { embedded } from "../../fake-ghidra/ghidra-mcp/plugin.testkit.ts";
import { folderOf } from "../source/source.testkit.ts";
import { RealReplies } from "./real-replies.ts";

const saved = (name, text) =>
  new RealReplies([join(folderOf({ [name]: text }), name)], undefined, embedded).savedFor({ path: "/tools" }, true);

test.for(['{"a": 1,}', '// Saved.\n{"a": 1}', '```json\n{"a": 1}\n```', ""])(
  "the reply %j is refused as JSON, and taken as text",
  (text) => {
    expect(() => saved("reply.json", text)).toThrow("reply.json: is not valid JSON");
    expect(saved("reply.txt", text)).toMatchObject({ response: text, contentType: expect.stringContaining("text/") });
  },
);

test("a JSON reply is served without its byte order mark", () => {
  expect(saved("reply.json", '\ufeff{"a": 1}')).toMatchObject({
    response: '{"a": 1}',
    contentType: expect.stringContaining("json"),
  });
});
