import { expect, onTestFinished, test, vi } from "vitest";
import { SANDBOX_VARIABLE, spawnFamily } from "./processes.ts";

test("a process that did not come through the door starts no server", () => {
  vi.stubEnv(SANDBOX_VARIABLE, undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(() => spawnFamily(["true"], { env: {} })).toThrow("in no sandbox");
});
