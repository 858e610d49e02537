import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MIB } from "../../cases/format/io/limits.ts";
import { printable } from "../../reports/plain-text.ts";
import { caseOf, findingOf, HOSTILE, INVISIBLE, resultsHolding, resultsOf } from "../../reports/results.testkit.ts";
import { readConditions } from "../bench/conditions.ts";
import { summarize } from "../bench/scenario/compare.ts";
import { callEvents, folderWith, inCase, routeOf } from "../store/report-page.testkit.ts";
import { saveReportPage } from "../store/report-page.ts";
import { goTo, useBrowser } from "./browser.testkit.ts";
import { mutant, NODE, workspace } from "./workspace.testkit.ts";

const open = useBrowser();
const log = "logs/1.jsonl";
const texts = (page, selector) => page.locator(selector).allTextContents();
const listed = (page) => texts(page, "ol a > :last-child");
const openCase = (page) => page.locator(".case-id").textContent();

async function saved(results, logs, routes = []) {
  const folder = folderWith(logs);
  await saveReportPage(folder, { results, routes: routes.map(routeOf) });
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
  expect(await page.locator("header").innerText()).toMatch(/^FAILED.*1 fail\s+1 pass\s+The plugin was a fake/s);
  expect(await texts(page, "nav a")).toEqual(["summary", "cases", "routes", "benchmarks"]);

  await page.locator(".problems").getByText("mine/renames").click();
  expect(await openCase(page)).toBe("mine/renames");
  expect(await listed(page)).toEqual(["mine/renames", "mine/reads"]);
  const arrows = await page.locator(".arrow").evaluateAll((all) => all.map((arrow) => arrow.title));
  expect(arrows.join()).toMatch(
    /^client to server(,server to plugin main,plugin main to server){2,},server to client$/,
  );
  expect(
    (await texts(page, ".cited summary")).filter((text) => text.startsWith("POST /rename_function")).length,
  ).toBeGreaterThan(1);
  expect(statSync(new URL(await page.getByText(/^logs\//).evaluate((link) => link.href))).isFile()).toBe(true);

  await goTo(page, { view: "routes" });
  // The third is one that the server reads by itself, to find the plugin.
  expect(await texts(page, "h2")).toEqual(["3 of 252 routes got a valid request"]);
  await page.getByText("/list_methods ×1").click();
  await expect.poll(() => listed(page)).toEqual(["mine/reads"]);

  await goTo(page, { view: "benchmarks" });
  expect(await page.getByRole("row", { name: "Wall time" }).innerText()).toContain("of 200");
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
  expect((await listed(page))[0]).toBe("many/100");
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
  await page.getByText("held").click();
  await page.getByText("The control run").click();
  await page.getByText("GET /write").waitFor();
  const overflowing = (all) => all.filter((each) => each.scrollWidth > each.clientWidth).length;
  expect(await page.locator("html, main, article").evaluateAll(overflowing)).toBe(0);
  expect(await page.getByLabel("Filter").isVisible()).toBe(false);
  await page.keyboard.press("Escape");
  expect(await page.getByLabel("Filter").isVisible()).toBe(true);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await background()).toBe("rgb(255, 255, 255)");
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).toBe("rgb(20, 23, 28)");
});

test("a benchmark is plotted round by round, with no speed where results differ", async () => {
  const sides = ["baseline", "candidate"];
  const scenario = (id, digests) => ({
    scenario: { id, steps: [] },
    facts: new Map(digests.map((sha256) => [sha256, { sha256, samples: [] }])),
    attempts: [1, 2, 3, 4, 5].flatMap((round) =>
      sides.map((side, which) => {
        const measurements = { wallMs: 100 * (which + 1) + round, peakRssMiB: 50 };
        return { side, round, complete: true, factsSha256: digests[which], measurements };
      }),
    ),
  });
  const scenarios = summarize([scenario("same", ["a", "a"]), scenario("differs", ["a", "b"])], sides);
  const servers = { baseline: { command: ["old"] }, candidate: { command: [HOSTILE[0]] } };
  const receipt = {
    ...readConditions({}),
    format: 1,
    kind: "scenarios",
    servers,
    rounds: 5,
    confidence: 0.99,
    scenarios,
  };
  const folder = folderWith();
  writeFileSync(join(folder, "receipt.json"), JSON.stringify(receipt));
  await saveReportPage(folder);

  const page = await open(folder);
  expect(await texts(page, "h2")).toEqual(["Benchmark FAILED"]);
  expect(await texts(page, "tbody th")).toEqual(["Wall time (ms)", "Peak memory (MiB)", "Peak memory (MiB)"]);
  const wall = page.getByRole("row", { name: "Wall time" });
  expect(await wall.innerText()).toMatch(/103\s+203.*9\d\.\d% more/s);
  const dots = await wall
    .locator("circle")
    .evaluateAll((all) => all.map((dot) => Number.parseFloat(dot.getAttribute("cx"))));
  expect(dots.map((x) => Math.round(x / 10))).toEqual([5, 5, 5, 5, 5, 10, 10, 10, 10, 10, 9]);

  writeFileSync(join(folder, "receipt.json"), JSON.stringify({ ...receipt, format: 2 }));
  await saveReportPage(folder);
  await page.reload();
  expect(await texts(page, ".caveat")).toEqual([expect.stringMatching(/^receipt.json is not shown: .*format 1/)]);
});
