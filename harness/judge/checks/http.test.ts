import { expect, test } from "vitest";
import { findingsOf } from "../session.testkit.ts";

test("hanging up on an upgrade is a warning only where a refusal is expected", () => {
  const hangUp = { kind: "http", connection: "raw", requestHeaders: {}, headers: {}, error: "socket hang up" };
  const judged = (http) =>
    findingsOf({ http: { upgrade: true }, expect: { http } }, hangUp).map(({ check, level }) => `${level} ${check}`);
  expect(judged({ accepted: false })).toEqual(["should http.status"]);
  expect(judged({ status: [401] })).toEqual(["should http.status"]);
  expect(judged({ status: [101] })).toEqual(["must http.status"]);
});
