import { Readable } from "node:stream";
import { expect, test, vi } from "vitest";
import { Inbox } from "./inbox.ts";

test("a body that arrived in several pieces is read whole", () => {
  const request = Object.assign(new Readable({ read() {} }), { complete: true });
  for (const piece of ['{"a":', "1}", null]) request.push(piece);
  const [inbox, deliver] = [new Inbox(), vi.fn()];
  inbox.add(request, deliver);
  inbox.flush();
  expect(deliver.mock.calls).toEqual([[{ text: '{"a":1}' }]]);
});
