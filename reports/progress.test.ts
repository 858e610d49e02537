import { afterEach, expect, test, vi } from "vitest";
import { showProgress } from "./progress.ts";
import type { CaseResult, Finding } from "./results.ts";

afterEach(() => void vi.useRealTimers().unstubAllEnvs());

function terminal(isTTY: boolean) {
  const written: string[] = [];
  return { written, isTTY, columns: 40, write: (text: string) => written.push(text) };
}

function failed(id: string, more?: Partial<Finding>): CaseResult {
  const finding: Finding = { check: "a.b", level: "must", message: "It is lost.", tools: [], logLines: [], ...more };
  return { id, status: "fail", findings: [finding], log: null };
}

test("each new cause of a failure is named once, as text, while cases are still to run", () => {
  const stream = terminal(false);
  const progress = showProgress(100, stream);
  progress.advance([failed("accepted", { known: "why" }), failed("warns", { level: "should" })], 2);
  progress.advance([failed("first\x1b[2J")], 1);
  progress.advance([failed("second")], 1);
  expect(stream.written).toEqual([expect.stringMatching(/^Failed: first.*2J \[a\.b\] It is lost\.\n$/)]);
  expect(stream.written[0]).not.toContain("\x1b");
  progress.advance([failed("last", { check: "c.d" })], 96);
  expect(stream.written.join("")).not.toContain("last");
});

test("a run that accepts failures names none", () => {
  const stream = terminal(false);
  showProgress(100, stream, { namesFailures: false }).advance([failed("first")], 1);
  expect(stream.written).toEqual([]);
});

test("a log says every 15 s what the run is waiting for", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const stream = terminal(false);
  const progress = showProgress(100, stream);
  for (let seconds = 1; seconds <= 31; seconds += 1) {
    vi.advanceTimersByTime(1000);
    progress.wait("one", { name: "faults/timeout", seconds });
    progress.wait("two", seconds < 20 ? { name: "other", seconds: 6 } : undefined);
  }
  expect(stream.written).toEqual([
    "[0/100] running; waiting for faults/timeout (15 s) and 1 more\n",
    "[0/100] running; waiting for faults/timeout (30 s)\n",
  ]);
});

test("a terminal's line never wraps", () => {
  vi.stubEnv("TERM", "xterm");
  const stream = terminal(true);
  showProgress(100, stream).wait("one", { name: "faults/timeout/long-routes", seconds: 5 });
  expect(stream.written.at(-1)).toBe("\r\x1b[2K[0/100] running; waiting for faults/tim");
});
