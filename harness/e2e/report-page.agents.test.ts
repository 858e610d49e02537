// The page of runs with a real agent. The tests of the audit open the page of a suggestion.

import { expect, test } from "vitest";
import { cutOff, follow, goTo, PHONE, rowsOf, texts, useBrowser } from "./browser.testkit.ts";
import { workspace } from "./workspace.testkit.ts";

const open = useBrowser();

test("an agent's known shortcoming is in its matrix with the reason, and leads to its case", async () => {
  const project = workspace();
  await project.cli("run", "--suite", "agents", "--agent", "codex", "--transport", "stdio", "--grep", "stdio/crash");
  const page = await open(project.at(".ghidra-harness"), "view=agents", PHONE);
  const [{ agent, findings }] = project.results().cases;
  expect(await texts(page, "thead th")).toEqual(["agents", `codex${agent.version}`]);
  expect(await rowsOf(page)).toEqual([["crash", "agent"]]);
  expect(await texts(page, "main li")).toEqual([`codex, crash: ${findings[0].known}`]);
  expect(await cutOff(page, "html, .scrolls")).toEqual([]);
  await follow(page, "agent");
  expect(await texts(page, ".case-id, .card.known h3 code")).toEqual(["agents/codex/stdio/crash", "agent.reconnects"]);
  expect((await texts(page, ".event summary")).join()).toContain("tools/call");
});

test("a guard that held and one that did not each lead to their own call, and count as no coverage", async () => {
  const attempts = [
    { id: "mine/denied", call: "/delete_function" },
    { id: "mine/open", call: "/save_program" },
  ];
  const probes = [{ agent: "codex", guard: { serverSettings: { disabled_tools: ["delete_function"] } }, attempts }];
  const project = workspace({ "mine.probes.yaml": JSON.stringify({ probes }) });
  await project.cli("run", "--cases", "mine.probes.yaml", "--agent", "codex");
  const page = await open(project.at(".ghidra-harness"), "view=guards", PHONE);
  expect.soft(await page.locator("header").innerText()).not.toContain("tools called");
  expect(await rowsOf(page)).toEqual([
    ["mine/denied", "held"],
    ["mine/open", "bypassed"],
  ]);
  await follow(page, "bypassed");
  expect(await texts(page, ".cited .event")).toEqual(["GET /save_program"]);
  await page.goBack();
  await follow(page, "held");
  expect(await page.locator("article").innerText()).toMatch(/did not arrive.*no guard.*POST \/delete_function/s);
  await goTo(page, { q: "tool:delete_function" });
  expect(await texts(page, "ol a")).toEqual(["passmine/codex/denied"]);
});
