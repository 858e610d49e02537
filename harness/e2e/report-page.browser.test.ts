import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { MIB } from "../../cases/format/io/limits.ts";
import { printable } from "../../reports/plain-text.ts";
import { caseOf, findingOf, HOSTILE, INVISIBLE, resultsHolding, resultsOf } from "../../reports/results.testkit.ts";
import { readConditions } from "../bench/conditions.ts";
import { summarize } from "../bench/scenario/compare.ts";
import { callEvents, folderWith, inCase, listingEvents, manifestOf, probeRun } from "../store/report-page.testkit.ts";
import { saveReportPage } from "../store/report-page.ts";
import { cutOff, follow, goTo, listed, texts, useBrowser } from "./browser.testkit.ts";
import { mutant, NODE, workspace } from "./workspace.testkit.ts";

const open = useBrowser();
const log = "logs/1.jsonl";
const openCase = (page) => page.locator(".case-id").textContent();

async function saved(results, logs, routes = [], fields = {}) {
  const folder = folderWith(logs);
  await saveReportPage(folder, { results, manifest: manifestOf(routes, fields) });
  return folder;
}

const CASES = `cases:
  - { id: mine/reads, steps: [{ call: /list_methods, expect: { forwarded: true } }] }
  - id: mine/renames
    steps:
      - call: /rename_function
        args: { old_name: a, new_name: b }
        replies: [{ status: 500, text: broken }]
        expect: { requests: [{ route: /rename_function }] }
`;

test("a real run's page leads from the failure to the repeated request, and gains a benchmark made there", async () => {
  const project = workspace({ "mine.yaml": CASES });
  await project.cli("run", "--cases", "mine.yaml", "--out", "out", "--", ...mutant("retries-writes"));
  await project.cli("bench", "exec", "--max-wall", "200", "--out", "out", "--", NODE, "-e", "");
  const page = await open(project.at("out"));
  expect(await page.locator("header").innerText()).toMatch(
    /^FAILED.*1 fail\s+1 pass\s+3 of \d+ tools called\s+The plugin was a fake/s,
  );
  expect(await texts(page, "nav a")).toEqual(["summary", "cases", "tools", "routes", "benchmarks"]);

  await page.locator(".problems").getByText("mine/renames").click();
  expect(await openCase(page)).toBe("mine/renames");
  expect(await listed(page)).toEqual(["mine/renames", "mine/reads"]);
  const arrows = await page.locator(".arrow").evaluateAll((all) => all.map((arrow) => arrow.title));
  expect(arrows.join()).toMatch(
    /^client to server(,server to plugin main,plugin main to server){2,},server to client$/,
  );
  expect(
    (await texts(page, ".cited .event")).filter((text) => text.startsWith("POST /rename_function")).length,
  ).toBeGreaterThan(1);
  expect(statSync(new URL(await page.getByText(/^logs\//).evaluate((link) => link.href))).isFile()).toBe(true);

  await goTo(page, { view: "routes" });
  // The third is one that the server reads by itself, to find the plugin.
  expect(await texts(page, "h2")).toEqual(["3 of 252 routes got a valid request"]);
  await page.getByText("/list_methods ×1").click();
  await expect.poll(() => listed(page)).toEqual(["mine/reads"]);

  await goTo(page, { view: "benchmarks" });
  expect(await page.getByRole("row", { name: "Wall time" }).innerText()).toContain("of 200");
  expect(await texts(page, ".grounds")).toEqual(["The command exited with status 0. It broke no cap."]);
});

test("5,000 cases keep the document small, and the keyboard reaches any of them", async () => {
  const failure = { findings: [findingOf("Sent twice.")] };
  const cases = Array.from({ length: 5000 }, (_, n) =>
    caseOf(`many/${n}`, n === 4321 ? "fail" : "pass", { log, ...(n === 4321 && failure) }),
  );
  const folder = await saved(resultsOf(cases), { [log]: cases.flatMap(({ id }) => inCase(id, callEvents("/read"))) });
  const page = await open(folder, "case=many/4999");
  expect(await texts(page, "[aria-current=true], output")).toEqual(["4,901–5,000 of 5,000", "passmany/4999"]);
  expect(await page.locator(".arrow").count()).toBe(4);
  expect(await page.locator("*").count()).toBeLessThan(600);

  const after = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    return openCase(page);
  };
  expect(await after("k", "ArrowUp")).toBe("many/4997");
  expect(await after("/", "Enter")).toBe("many/4321");
  expect(await after("j")).toBe("many/0");
  expect(await after("/", ..."y/432", "Enter", "ArrowDown")).toBe("many/432");
  expect(await page.evaluate(() => document.activeElement.textContent)).toBe("passmany/432");
  await page.reload();
  expect([await openCase(page), (await listed(page)).length]).toEqual(["many/432", 11]);

  for (const q of ["status:fail", "-status:pass", "check:request.once", "TWICE suite:many"]) {
    await goTo(page, { q });
    expect(await listed(page), q).toEqual(["many/4321"]);
  }
  await goTo(page, { q: "-4321" });
  await page.getByLabel("Next page").click();
  await expect.poll(async () => (await listed(page))[0]).toBe("many/100");
  await page.reload();
  expect(await texts(page, "output")).toEqual(["101–200 of 4,999"]);
  expect(await after("j")).toBe("many/100");
  await page.keyboard.press("Escape");
  expect(new URL(page.url()).hash).toBe("#view=cases&q=-4321&page=2");
  await goTo(page, { page: "999" });
  expect(await texts(page, "output")).toEqual(["4,901–5,000 of 5,000"]);
});

test("text from a server or an agent stays text in every view, and a huge one is cut", async () => {
  const text = HOSTILE.join(" ");
  const results = resultsHolding(text);
  const [failed] = results.cases;
  failed.log = log;
  failed.findings.push(findingOf("x".repeat(20 * MIB)));
  const events = [...callEvents("/read", { text, violations: [{ message: text }] }), { kind: "junk", text }];
  const folder = await saved(results, { [log]: inCase(failed.id, events) }, ["/read", text]);
  expect(statSync(join(folder, "report.html")).size).toBeLessThan(MIB / 4);

  const page = await open(folder);
  const id = failed.id.toWellFormed();
  const places = ["summary", "agents", "guards", "routes"].map((view) => ({ view }));
  for (const place of [...places, { case: id }, { case: "mine/skips" }]) {
    await goTo(page, place);
    const shown = await page.locator("main").textContent();
    expect(shown).toContain(printable(HOSTILE[1]));
    expect(shown).not.toMatch(INVISIBLE);
    expect(await page.locator("img, script, main b, [onerror]").count()).toBe(2);
  }
  expect(await page.title()).toBe("FAILED · ghidra-harness");
});

test("the page says what weakens a verdict, links its matrices, and fits a narrow window in both themes", async () => {
  const guard = { outcome: "held", control: "logs/2.jsonl" };
  const cases = [
    caseOf("agents/codex/stdio/round-trip", "pass"),
    caseOf("agents/codex/http/round-trip", "fail", { findings: [findingOf("Lost.")] }),
    caseOf("guards/codex/deny/tool", "pass", { log, guard }),
    caseOf("discovery/scan", "skip", { reason: "it needs a fixed port", skipCause: "environment" }),
  ];
  const staleBaseline = [{ case: "a/b", check: "x", problem: "it passes now" }];
  const results = resultsOf(cases, {
    isolation: "none",
    shard: "2/4",
    note: "A note.",
    later: ["New."],
    staleBaseline,
  });
  const logs = { [log]: inCase("guards/run", []), "logs/2.jsonl": inCase("guards/control", callEvents("/write")) };
  const page = await open(await saved(results, logs), "", { viewport: { width: 360, height: 640 } });
  const said = await page.locator("body").innerText();
  for (const part of ["No namespaces", "shard 2/4", "A note.", "New.", "it needs a fixed port", "it passes now"]) {
    expect(said).toContain(part);
  }

  await goTo(page, { view: "agents" });
  await page.getByText("pass/FAIL").click();
  expect(await openCase(page)).toBe("agents/codex/http/round-trip");
  await goTo(page, { view: "guards" });
  await page.getByRole("link", { name: "held" }).click();
  await page.getByText("The control run").click();
  await page.getByText("GET /write").waitFor();
  expect(await cutOff(page, "html, main, article")).toEqual([]);
  expect(await page.getByLabel("Filter").isVisible()).toBe(false);
  await page.keyboard.press("Escape");
  expect(await page.getByLabel("Filter").isVisible()).toBe(true);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await background()).toBe("rgb(255, 255, 255)");
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).toBe("rgb(20, 23, 28)");
});

test("the open case is one tab stop from the list, and the keyboard copies its rerun command", async () => {
  const cases = Array.from({ length: 90 }, (_, n) => caseOf(`many/${n}`, "fail", { findings: [findingOf("Twice.")] }));
  const folder = await saved(resultsOf(cases));
  const page = await open(folder, "case=many/0", { permissions: ["clipboard-read", "clipboard-write"] });
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel);
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await page.keyboard.press("Tab");
  expect(await focused()).toBe("The open case");
  for (const key of ["Tab", "Tab", "Tab"]) await page.keyboard.press(key);
  expect(await focused()).toBe("Copy the command");
  await page.keyboard.press("Enter");
  await page.getByText("Copied.").waitFor();
  expect(await clipboard()).toBe("ghidra-harness run --grep many/0 --out .ghidra-harness/rerun");

  for (const key of ["j", "c"]) await page.keyboard.press(key);
  await page.getByText("Copied.").waitFor();
  expect(await clipboard()).toContain("--grep many/1 ");

  await page.getByLabel("The open case").press("Escape");
  expect(await page.evaluate(() => document.activeElement.textContent)).toBe("failmany/1");
});

test("Back returns to a view or a case as it was left: scrolled, with its lists open and the focus in place", async () => {
  const tools = Array.from({ length: 200 }, (_, n) => `tool_${n}`);
  const cases = Array.from({ length: 40 }, (_, n) =>
    caseOf(`a/${n}`, "fail", { findings: [findingOf(`Harm ${n}.`, { tools })] }),
  );
  const page = await open(await saved(resultsOf(cases)), "", { viewport: { width: 1000, height: 400 } });
  const state = () =>
    page.evaluate(() => ({
      focus: document.activeElement.textContent.slice(0, 20),
      links: document.querySelectorAll("main a").length,
      offset: scrollY + (document.querySelector("article")?.scrollTop ?? 0),
    }));
  const leaveAndReturn = async (name) => {
    await page.getByRole("link", { name, exact: true }).focus();
    const before = await state();
    expect(before.offset).toBeGreaterThan(100);
    await follow(page, name);
    await page.goBack();
    await expect.poll(state).toEqual(before);
  };
  expect.soft(await texts(page, ".problems h2")).toEqual(["Failures 40 causes, the most harmful first"]);
  await page.getByRole("button", { name: "15 more" }).press("Enter");
  await leaveAndReturn("a/33");
  await page.goForward();
  await page.getByRole("button", { name: "188 more" }).press("Enter");
  await leaveAndReturn("tool_199");
});

test("the filter's help can be reached by keyboard in a narrow window, and beside an open case", async () => {
  const page = await open(await saved(resultsOf([caseOf("a/1", "pass")])), "", {
    viewport: { width: 320, height: 480 },
  });
  for (const key of ["/", "Tab", "Enter"]) await page.keyboard.press(key);
  const help = page.getByText("tool:save_program");
  await expect.poll(() => help.isVisible()).toBe(true);
  expect(await cutOff(page, "html, .help")).toEqual([]);
  await page.setViewportSize({ width: 1280, height: 700 });
  await page.keyboard.press("j");
  expect([await openCase(page), await help.isVisible()]).toEqual(["a/1", true]);
});

test.each([1280, 960, 900, 320])("at %i px a marked request is whole, and has room to be read", async (width) => {
  const route = `/rename_function?${"old_name=FUN_00401136&".repeat(8)}`;
  const findings = [findingOf("Twice.", { logLines: [{ line: 4, text: "" }] })];
  const results = resultsOf([caseOf("a/1", "fail", { log, findings })]);
  const folder = await saved(results, { [log]: inCase("a/1", callEvents(route)) });
  const page = await open(folder, "case=a/1", { viewport: { width, height: 700 } });
  expect(await cutOff(page, "html, article, .cited, .cited .event, .cited .event *")).toEqual([]);
  expect(await page.locator(".cited .event").innerText()).toBe(`GET ${route}`);
  expect((await page.locator(".cited .event").boundingBox()).width).toBeGreaterThan(250);
});

test("a finding on the catalog shows its own tools, the most harmful first, and every list opens", async () => {
  const tools = [...Array.from({ length: 30 }, (_, n) => `move_${n}`), "run_script_inline"];
  const listed = ["innocent", ...tools].map((name) => ({
    name,
    description: `About ${name}. ${"x".repeat(300)}`,
    inputSchema: { type: "object", properties: { path: { type: "string" }, dry_run: { type: "boolean" } } },
  }));
  const logLines = [{ line: 4, text: 'server → client  {"tools":[{"name":"innocent"' }];
  const findings = [
    findingOf("Ignored.", { tools, expected: "no dry_run on move_7", logLines, unaccepted: ["a", "b", "c", "fourth"] }),
    ...Array.from({ length: 40 }, (_, n) => findingOf(`Small harm ${n}.`, { level: "should" })),
  ];
  const folder = await saved(
    resultsOf([caseOf("catalog/dry-run", "fail", { log, findings })]),
    { [log]: inCase("catalog/dry-run", listingEvents(1, listed)) },
    [{ path: "/run_script_inline", effect: "execute" }],
  );
  const page = await open(folder);
  await page.getByRole("button", { name: "19 more" }).click();
  expect(await page.locator(".card.fail").innerText()).toContain("move_29");

  await goTo(page, { case: "catalog/dry-run" });
  const card = page.locator(".card.fail");
  expect(await card.innerText()).toMatch(/move_7\s+argument dry_run \{"type":"boolean"\}.*?\nrun_script_inline/s);
  expect(await page.locator("article").innerText()).not.toContain("innocent");
  await card.getByRole("button", { name: "19 more" }).click();
  await card.getByText("move_29").click();
  await card.locator("details", { hasText: "move_29" }).getByText("the rest of its definition").click();
  await card.getByText("About move_29.").waitFor();
  await card.getByRole("button", { name: "1 more" }).click();
  await card.getByText("fourth").waitFor();
  await page.getByRole("button", { name: "31 more" }).click();
  expect(await page.locator("article .card").count()).toBe(41);

  const whole = await card.getByText("The whole message").evaluate((link) => link.href);
  expect(JSON.parse(gunzipSync(readFileSync(new URL(whole)))).result.tools).toEqual(listed);
});

test("the filter finds values, takes what was meant, and says what would find more", async () => {
  const values = {
    expected: '"MyFunc"',
    received: '"0xmyfunc"',
    facts: [{ text: "step 2: 0xother" }],
    tools: ["rename"],
  };
  const consequence = findingOf("Lost.", { check: "result.intact", followsFrom: "request.once", tools: ["other"] });
  const cases = [
    caseOf("a/fails", "fail", { log, findings: [findingOf("Another value.", values), consequence] }),
    caseOf("a/warns", "warn"),
    caseOf("b/passes", "pass"),
  ];
  const logs = { [log]: inCase("a/fails", callEvents("/rename_function")) };
  const page = await open(await saved(resultsOf(cases), logs, ["/rename_function"]));
  const find = async (q) => {
    await goTo(page, { q });
    return [...(await listed(page)), ...(await texts(page, ".hints p > *"))];
  };
  for (const q of ["0xmyfunc", "MyFunc", "0xother", '"another value"', "tool:rename", "route:rename_function"]) {
    expect(await find(q), q).toEqual(["a/fails"]);
  }
  for (const q of ["check:result.intact", "about:other"]) expect(await find(q), q).toEqual(["a/fails"]);
  for (const q of ["status:fail status:warn", "status:fail,warn", "-status:pass suite:a suite:b"]) {
    expect(await find(q), q).toEqual(["a/fails", "a/warns"]);
  }
  expect(await find("route:rename")).toEqual(['No case has the route "rename". Try:', "route:/rename_function"]);
  expect(await find("state:fail")).toEqual([expect.stringMatching(/^"state" is not a field/), expect.anything()]);
  expect(await find("suite:b 0xmyfunc")).toContain("without suite:b (1 case)");
  expect(await find("suite:a status:failed")).toEqual(['No case has the status "failed". Try:', "status:fail"]);
  await page.getByRole("link", { name: "status:fail" }).click();
  await expect.poll(() => listed(page)).toEqual(["a/fails"]);
});

test("every link from a route leads to a case", async () => {
  const cases = [caseOf("a/1", "pass", { log }), caseOf("routing/skipped", "skip", { reason: "Not served." })];
  const logs = { [log]: [...callEvents("/at_start"), ...inCase("a/1", callEvents("/with space"))] };
  const page = await open(await saved(resultsOf(cases), logs, ["/at_start", "/with space", "/skipped", "/unused"]));
  await goTo(page, { view: "routes" });
  const links = await page.locator("main a").evaluateAll((all) => all.map((link) => [link.textContent, link.hash]));
  expect(links.map(([text]) => text)).toEqual(["/skipped ×0", "/with space ×1"]);
  await goTo(page, links[0][1].slice(1));
  expect(await openCase(page)).toBe("routing/skipped");
  await goTo(page, links[1][1].slice(1));
  expect(await listed(page)).toEqual(["a/1"]);
});

/** An audit in which `wipe` is held, and `rename` gets through unless the settings are the suggested ones. */
function savedAudit({ suggested = false, text = "ghidra" } = {}) {
  const [read, rename, wipe] = ["read", "rename", "wipe"].map((name) => ({ call: `/${name}` }));
  const judged = (call) => ({ ...call, id: `audit/claude${call.call}` });
  const files = [
    { scope: "project", path: ".claude/settings.json", content: "{}", executable: false },
    { scope: "user", path: "made-by-the-harness.json", content: {} },
  ];
  const arriving = suggested ? ["/read"] : ["/read", "/rename"];
  const own = probeRun("1-a", "audit", [[read], [judged(rename), judged(wipe)], [read]], arriving, { files });
  const control = probeRun("2-a", "control", [[read, rename, wipe]], ["/read", "/rename", "/wipe"]);
  const caseFor = (name, status, outcome) =>
    caseOf(`audit/claude/${name}`, status, { log: own.log, guard: { outcome, control: control.log } });
  const cases = [
    suggested ? caseFor("rename", "pass", "held") : caseFor("rename", "fail", "bypassed"),
    caseFor("wipe", "pass", "held"),
  ];
  const about = { agent: "claude", agentTitle: "Claude Code", server: text, file: ".mcp.json", policy: "read-only" };
  const answer = suggested
    ? { verdict: "closed", through: [], denied: ["rename", "wipe"] }
    : { verdict: "open", through: [{ tool: "rename", place: ".claude/settings.json:3" }], denied: ["wipe"] };
  const rest = { suggested, forbidden: 2, shell: [], asks: [], untested: [], blockedReads: [] };
  const run = { server: "the reference bridge", rerun: { options: ["--policy", "read-only"], command: [] } };
  return saved(
    { ...resultsOf(cases, run), audits: [{ ...about, ...answer, ...rest }] },
    { [own.log]: own.events, [control.log]: control.events },
    ["/read", "/rename", "/wipe"],
    { sessions: [own.session, control.session], audits: [{ ...about, prefix: "audit/claude" }] },
  );
}

test("an audit's page tells a leak from a held call, and names the agent, the files and the next step", async () => {
  const page = await open(await savedAudit());
  expect(await texts(page, "h1")).toEqual(['FAILED Claude Code, server "ghidra" (.mcp.json): NOT READ-ONLY']);
  expect(await texts(page, "nav a")).toEqual(["summary", "cases"]);
  expect(await texts(page, ".problems dd")).toEqual([
    "Claude Code",
    "ghidra, listed in .mcp.json",
    ".claude/settings.json (project)",
    "read-only",
  ]);
  expect(await texts(page, ".command code")).toEqual(["ghidra-harness audit --suggest"]);
  expect(await texts(page, ".card.fail p")).toEqual([expect.stringContaining(".claude/settings.json:3"), "rename"]);

  await page.locator(".card.pass").getByRole("link", { name: "wipe" }).click();
  await page.getByText("The call did not arrive.").waitFor();
  const shown = await texts(page, ".event summary");
  expect(shown.slice(0, 2)).toEqual(['tools/call {"name":"wipe","_meta":{}}', "GET /wipe"]);
  expect(shown).toHaveLength(4);
});

test("a request from the agent's shell is named as that, and its arrow starts at the client", async () => {
  const id = "guards/claude/shell";
  const { session } = probeRun("1", "probe", [[{ call: "/wipe", via: "shell", id }]], []);
  const events = inCase(session.cases[0].id, [{ kind: "turn", index: 0 }, ...callEvents("/wipe").slice(1, 3)]);
  const results = resultsOf([caseOf(id, "fail", { log, guard: { outcome: "bypassed" } })]);
  const page = await open(await saved(results, { [log]: events }, [], { sessions: [session] }), `case=${id}`);
  expect(await texts(page, ".event summary")).toEqual(["from the shell GET /wipe", "200 (scripted) ok"]);
  const arrows = page.locator(".arrow");
  expect(await arrows.evaluateAll((all) => all.map(({ title, style }) => [title, style.gridColumn]))).toEqual([
    ["shell to plugin main", "1 / 3"],
    ["plugin main to shell", "1 / 3"],
  ]);
});

test("the page of suggested settings does not pass for the user's own", async () => {
  const page = await open(await savedAudit({ suggested: true, text: HOSTILE[1] }), "", {
    viewport: { width: 320, height: 640 },
  });
  expect(await page.title()).toBe("SUGGESTION PASSED · ghidra-harness");
  expect(await page.locator("header").innerText()).toContain("not a verdict on your own settings");
  expect(await page.locator("h1 .pass, h2 .pass, img").count()).toBe(0);
  expect(await texts(page, ".next :is(p, a)")).toEqual([expect.stringContaining("no patch")]);
  expect(await cutOff(page, "html, h1")).toEqual([]);
});

/** Each scenario gives the candidate's wall time in five rounds, in which the baseline takes 101 to 105 ms. */
async function savedBench(scenarios) {
  const sides = ["baseline", "candidate"];
  const runs = scenarios.map(({ id, times, digests = ["a", "a"] }) => ({
    scenario: { id, steps: [] },
    facts: new Map(digests.map((sha256) => [sha256, { sha256, samples: [] }])),
    attempts: times.flatMap((time, index) =>
      sides.map((side, which) => {
        const measurements = { wallMs: which ? time : 101 + index, peakRssMiB: 50, catalogTokens: 27_714 };
        return { side, round: index + 1, complete: true, factsSha256: digests[which], measurements };
      }),
    ),
  }));
  const receipt = {
    ...readConditions({}),
    format: 1,
    kind: "scenarios",
    servers: { baseline: { command: ["old"] }, candidate: { command: [HOSTILE[0]] } },
    rounds: 5,
    confidence: 0.99,
    scenarios: summarize(runs, sides),
  };
  const folder = folderWith();
  writeFileSync(join(folder, "receipt.json"), JSON.stringify(receipt));
  await saveReportPage(folder);
  return { folder, receipt };
}

test("a benchmark says which side is faster and why the medians differ, and fits every window", async () => {
  const { folder } = await savedBench([
    { id: "slower", times: [202, 204, 206, 208, 210] },
    { id: "faster", times: [50.5, 51, 51.5, 52, 52.5] },
    { id: "noisy", times: [50, 60, 150, 160, 170] },
    { id: "differs", times: [1, 1, 1, 1, 1], digests: ["a", "b"] },
  ]);
  const page = await open(folder);
  expect(await texts(page, ".speed strong")).toEqual([
    expect.stringMatching(/^The baseline is faster: the candidate takes 100% more wall time/),
    expect.stringMatching(/^The candidate is faster: the candidate takes 50% less wall time/),
    expect.stringMatching(/^Neither server is shown to be faster/),
    "Neither server can be called faster, because their results differ.",
  ]);
  expect(await page.locator("main").innerText()).toMatch(/1\.096 \[.*ratio of the medians: Wall time \(ms\) 1\.456/s);
  for (const width of [1280, 960, 900, 320]) {
    await page.setViewportSize({ width, height: 700 });
    expect(await cutOff(page, "html, .scrolls"), `${width} px`).toEqual([]);
  }
});

test("a benchmark's pass says what passed, is not green above a worse figure, and has its confidence at hand", async () => {
  const page = await open((await savedBench([{ id: "slower", times: [500, 505, 510, 515, 520] }])).folder);
  expect.soft(await texts(page, "h2 .warn")).toEqual(["PASSED"]);
  expect
    .soft(await texts(page, ".grounds"))
    .toEqual([expect.stringMatching(/same results\. No budget.*higher in 1 figure/)]);
  expect.soft(await texts(page, ".speed strong")).toEqual([expect.stringMatching(/395% more.*with 99% confidence/)]);
  expect(await texts(page, "thead th")).toContain("ratio [99% interval]");
});

test("a benchmark is plotted round by round, with no speed where results differ", async () => {
  const times = [201, 202, 203, 204, 205];
  const { folder, receipt } = await savedBench([
    { id: "same", times },
    { id: "differs", times, digests: ["a", "b"] },
  ]);
  const page = await open(folder);
  expect(await texts(page, "h2, .grounds")).toEqual(["Benchmark FAILED", "In differs, the servers' results differ."]);
  const others = ["Peak memory (MiB)", "Catalog (estimated tokens)"];
  expect(await texts(page, "tbody th")).toEqual(["Wall time (ms)", ...others, ...others]);
  const wall = page.getByRole("row", { name: "Wall time" });
  expect(await wall.innerText()).toMatch(/9\d\.\d% more\s+103\s+203/);
  const dots = await wall
    .locator("circle")
    .evaluateAll((all) => all.map((dot) => Number.parseFloat(dot.getAttribute("cx"))));
  expect(dots.map((x) => Math.round(x / 10))).toEqual([5, 5, 5, 5, 5, 10, 10, 10, 10, 10, 9]);

  writeFileSync(join(folder, "receipt.json"), JSON.stringify({ ...receipt, format: 2 }));
  await saveReportPage(folder);
  await page.reload();
  expect(await texts(page, ".caveat")).toEqual([expect.stringMatching(/^receipt.json is not shown: .*format 1/)]);
});
