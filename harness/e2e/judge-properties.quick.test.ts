// Takes logs that really passed, and changes them at random.

import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { InputError } from "../../cases/format/io/input-error.ts";
import { ghidraMcp } from "../../fake-ghidra/ghidra-mcp/backend.ts";
import { isHousekeepingRead } from "../judge/observe/timeline.ts";
import { judgeSession } from "../judge/session.ts";
import { selectCases } from "../plan/select.ts";
import { loadSubject } from "../run/options.ts";
import { RunFolder } from "../store/run-folder.ts";
import { damaged } from "./damage.testkit.ts";
import { workspace } from "./workspace.testkit.ts";

const RUNS = { seed: 1, numRuns: 120 };

/** These cases expect each request once, with its values. Others allow a retry, repeat a read, or ask only where a request went. */
const CHOSEN =
  /^(catalog\/(?!stdout|progress|discover-call|structure-as-text|read-hints)|routing\/rename_|faults\/(write\/get-status-5xx|overlap\/own-replies)|http\/round-trip)/;

const project = workspace({}, { onTestFinished: afterAll });
const folder = new RunFolder(project.at(".ghidra-harness"));
let manifest = {};
/** Each session with its record, and each request of a case with the session that it is in. */
const [runs, requests] = [[], []];

beforeAll(async () => {
  const subject = loadSubject({});
  const variants = selectCases({ suites: [], casePaths: [], transports: [], profiles: ["gui"] }, subject);
  const cases = variants.map(({ testCase }) => testCase).filter(({ id }) => CHOSEN.test(id));
  const written = JSON.stringify({ cases });
  project.write("cases.yaml", written);
  // The whole catalog would make each verdict slow, and take nearly all of the damage.
  project.write(
    "small/routes.json",
    JSON.stringify(subject.routes.filter(({ path }) => written.includes(`"${path}"`))),
  );
  const { all } = await project.cli("run", "--cases", "cases.yaml", "--contract", "small");
  expect(project.results().summary.pass, all).toBe(cases.length);

  manifest = folder.readManifest();
  for (const session of manifest.sessions) {
    const run = { session, record: await folder.readSession(session) };
    runs.push(run);
    for (const [at, event] of run.record.events.entries()) {
      if (event.kind === "request" && !isHousekeepingRead(manifest.target, event)) requests.push({ run, at, event });
    }
  }
});

function judge({ session, record }, events) {
  return judgeSession(
    manifest,
    session,
    {
      ...record,
      events: events.map((event, at) => ({ ...event, seq: at + 1, ms: at })),
    },
    ghidraMcp,
  ).cases;
}

const passes = (run, events) => judge(run, events).every(({ status }) => status === "pass");
const fails = (run, events) => judge(run, events).some(({ status }) => status === "fail");

/** Draws by position, so that a counterexample prints a number and not a whole log. */
const pick = (draw, list) => list[draw(fc.nat, list.length - 1)];
const forAny = (check) => fc.assert(fc.property(fc.noBias(fc.gen()), check), RUNS);

test("the logs pass as they are", () => {
  expect(requests.length).toBeGreaterThan(10);
  for (const run of runs) expect(passes(run, run.record.events)).toBe(true);
});

test("a log that lacks any one request fails", () => {
  for (const { run, at, event } of requests) {
    expect.soft(fails(run, run.record.events.toSpliced(at, 1)), `${run.session.name}: line ${event.seq}`).toBe(true);
  }
});

test("so does one in which a change comes again, however late, and a read that comes again is no pass", () => {
  forAny((draw) => {
    const { run, at, event } = pick(draw, requests);
    const { events } = run.record;
    const again = draw(fc.integer, { min: at + 1, max: events.length - 1 });
    const repeated = events.toSpliced(again, 0, { ...event, request: 1e6 });
    expect(event.effect === "read" ? !passes(run, repeated) : fails(run, repeated)).toBe(true);
  });
});

test("a log fails if a request has another route, or a value is lost, moved or changed", () => {
  forAny((draw) => {
    const { run, at, event } = pick(draw, requests);
    const changes = Object.entries({ query: "body", body: "query" }).flatMap(([place, other]) =>
      Object.entries(event[place]).flatMap(([name, value]) => {
        const { [name]: _, ...rest } = event[place];
        const changed = { [place]: { ...rest, [name]: `${JSON.stringify(value)}, changed` } };
        // The plugin reads a default that is left out as that default.
        const param = manifest.contract.routes
          .find(({ path }) => path === event.route)
          ?.params.find((each) => each.name === name);
        if (param?.default === String(value)) return [changed];
        return [changed, { [place]: rest }, { [place]: rest, [other]: { ...event[other], [name]: value } }];
      }),
    );
    const change = pick(draw, [{ route: "/exit_ghidra", effect: "destructive" }, ...changes]);
    expect(fails(run, run.record.events.with(at, { ...event, ...change })), JSON.stringify(change)).toBe(true);
  });
});

test("no case passes on a log that is cut at any byte", async () => {
  const property = fc.asyncProperty(fc.noBias(fc.gen()), async (draw) => {
    const { session, record } = pick(draw, runs);
    const file = `.ghidra-harness/${record.log}`;
    const whole = project.read(file);
    const cut = whole.slice(0, draw(fc.nat, whole.length - 2));
    project.write(file, draw(fc.boolean) ? cut : cut.slice(0, cut.lastIndexOf("\n") + 1));
    const read = await folder.readSession(session).catch((error) => error);
    project.write(file, whole);
    if (read instanceof Error) expect(read).toBeInstanceOf(InputError);
    else
      expect(new Set(judgeSession(manifest, session, read, ghidraMcp).cases.map(({ status }) => status))).toEqual(
        new Set(["inconclusive"]),
      );
  });
  await fc.assert(property, { ...RUNS, numRuns: 40 });
});

/** What a server can put into an event. */
function withDamagedPayload(draw, event) {
  if (event.kind === "request") return { ...event, body: { ...Object(draw(damaged, event.body)) } };
  const isAnswer = event.kind === "mcp" && event.from === "server" && "result" in event.message;
  return isAnswer ? { ...event, message: { ...event.message, result: draw(damaged, event.message.result) } } : event;
}

test("any sequence of events gets a verdict, and the same one after a JSON round trip", () => {
  forAny((draw) => {
    const run = pick(draw, runs);
    const events = run.record.events.slice(0, -1);
    for (let edits = draw(fc.integer, { min: 1, max: 12 }); edits > 0; edits--) {
      const at = draw(fc.nat, events.length - 1);
      const stranger = pick(draw, pick(draw, runs).record.events);
      const edit = pick(draw, [
        () => events.splice(at, 1),
        () => events.splice(at, 0, stranger),
        () => events.splice(draw(fc.nat, events.length - 1), 0, ...events.splice(at, 1)),
        () => events.splice(at, 1, withDamagedPayload(draw, events[at])),
      ]);
      edit();
    }
    events.push(run.record.events.at(-1));
    const verdicts = judge(run, events);
    expect(verdicts.map(({ id }) => id)).toEqual(run.session.cases.map(({ id }) => id));
    expect(JSON.parse(JSON.stringify(judge(run, JSON.parse(JSON.stringify(events)))))).toEqual(verdicts);
  });
});

test("so does any answer of a server", () => {
  forAny((draw) => {
    const run = pick(draw, runs);
    const { events } = run.record;
    const answer = pick(
      draw,
      events.filter(({ from, message }) => from === "server" && "result" in message),
    );
    const verdicts = judge(run, events.with(answer.seq - 1, withDamagedPayload(draw, answer)));
    expect(verdicts).toHaveLength(run.session.cases.length);
  });
});
