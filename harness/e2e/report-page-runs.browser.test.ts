// The page of real runs, each narrowed to what one view needs.

import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { RunFolder } from "../store/run-folder.ts";
import { cutOff, follow, goTo, listed, PHONE, rowsOf, texts, useBrowser } from "./browser.testkit.ts";
import { mutant, NODE, workspace } from "./workspace.testkit.ts";

const open = useBrowser();

const renaming = (id, status) => ({
  id,
  title: "A failed rename is sent once",
  shared: true,
  steps: [
    { call: "list_instances" },
    {
      call: "/rename_function",
      args: { old_name: "a", new_name: "b" },
      replies: [{ status, text: "broken" }],
      expect: { forwarded: true },
    },
  ],
});
const CASES = [
  { id: "mine/reads", shared: true, steps: [{ call: "/list_methods", expect: { forwarded: true } }] },
  renaming("mine/at-500", 500),
  renaming("mine/at-502", 502),
];

test("each tool has its coverage and its cases, a card has each setup, and an accepted failure stays on view", async () => {
  const project = workspace({ "mine.yaml": JSON.stringify({ cases: CASES }) });
  const run = (...flags) => project.cli("run", "--cases", "mine.yaml", ...flags, "--", ...mutant("retries-writes"));
  await run();
  const page = await open(project.at(".ghidra-harness"));
  await expect
    .soft(texts(page, ".card.fail .scene"))
    .resolves.toEqual([
      expect.stringMatching(/^caseA failed rename is sent once.*status 500.*mine\/at-500$/),
      expect.stringMatching(/^caseA failed rename is sent once.*status 502.*mine\/at-502$/),
    ]);
  const find = async (q) => {
    await goTo(page, { q });
    return listed(page);
  };
  expect.soft(await find("tool:list_methods")).toEqual(["mine/reads"]);
  expect.soft(await find("tool:list_instances")).toEqual(["mine/at-500", "mine/at-502"]);
  expect.soft(await find('"status 502"')).toEqual(["mine/at-502"]);
  expect(await find("about:list_instances")).toEqual([]);

  await follow(page, /^4 of \d+ tools called$/);
  const rows = await rowsOf(page);
  expect(rows).toHaveLength(project.results().tools.listed);
  expect(rows.slice(0, 5)).toEqual([
    ["rename_function", "–", "yes", "yes", "–", "no", "2 cases2 with findings"],
    ["list_instances", "yes", "–", "–", "–", "–", "2 cases"],
    ["load_tool_group", "yes", "–", "–", "–", "–", "called only to set the server up"],
    ["list_methods", "yes", "yes", "–", "–", "yes", "1 case"],
    [expect.any(String), "–", "–", "–", "–", "–", "not called"],
  ]);
  for (const width of [900, 320]) {
    await page.setViewportSize({ width, height: 640 });
    expect(await cutOff(page, "html, main, tr"), `${width} px`).toEqual([]);
  }
  await follow(page, "no");
  expect(await texts(page, ".case-id, .card h3 code")).toEqual(["mine/at-500", "request.once"]);

  await run("--baseline", "known.yaml", "--update-baseline", "--grep", "at-500");
  const known = await open(project.at(".ghidra-harness"));
  const { known: reason } = project.results().cases[0].findings[0];
  expect(await known.locator("header").innerText()).toMatch(/^PASSED.*1 known/s);
  expect(await texts(known, ".problems h2")).toEqual(["Known failures 1 cause"]);
  expect(await texts(known, ".card.known dd")).toEqual(expect.arrayContaining([reason, "mine/at-500"]));
  await follow(known, "tools");
  expect(await texts(known, "td .badge.known")).toEqual(["no", "1 with findings"]);
});

const SERVER = `const isLater = require("fs").existsSync(__dirname + "/later");
const tool = (name, properties = {}) => ({ name, description: "Reads.", inputSchema: { type: "object", properties } });
const tools = [
  tool("get_comment", { kind: { type: "string", default: isLater ? "<b>eol" : "plate" } }),
  tool(isLater ? "list_blocks" : "list_segments"),
];
require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const hello = { ...params, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } };
  const result = { initialize: hello, "tools/list": { tools } }[method] ?? { content: [] };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;

test("each change against the snapshot has its before and after, and the command beside them accepts them", async () => {
  const project = workspace({ "server.cjs": SERVER });
  await project.cli("init", "--target", "generic", "--", NODE, "server.cjs");
  project.write("later", "");
  await project.cli("run", "--suite", "snapshot");
  const permissions = ["clipboard-read", "clipboard-write"];
  const page = await open(project.at(".ghidra-harness"), "", { ...PHONE, permissions });
  const changes = [
    'before kind: string = "plate"',
    'after kind: string = "<b>eol"',
    ...["before is there", "after is gone", "before is not there", "after is new"],
  ];
  const commands = ["ghidra-harness init --update", "ghidra-harness init"];
  for (const place of [{ view: "summary" }, { view: "snapshot" }, { case: "snapshot/lists" }]) {
    await goTo(page, place);
    expect(await texts(page, ".change > :has(small)")).toEqual(changes);
    expect((await texts(page, ".command code")).slice(0, 2)).toEqual(commands);
    expect(await cutOff(page, "html, main, article, .change")).toEqual([]);
  }
  await page.keyboard.press("c");
  await page.getByText("Copied.").waitFor();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain("--grep snapshot/lists");
  await goTo(page, { view: "snapshot" });
  expect(await texts(page, ".change > :first-child")).toEqual([
    "get_comment in tools fail",
    "list_segments in tools fail",
    "list_blocks in tools warn",
  ]);

  const { all } = await project.cli(...commands[0].split(" ").slice(1));
  expect(all).toContain("accepted list_segments is gone");
});

test("a long call is shown at its faulty argument, and beside its shrunk case", async () => {
  const args = { old_name: "a".repeat(3000), new_name: "b".repeat(9000) };
  const cases = [{ id: "mine/long", steps: [{ call: "/rename_function", args, expect: { forwarded: true } }] }];
  const project = workspace({ "mine.yaml": JSON.stringify({ cases }) });
  await project.cli("run", "--cases", "mine.yaml", "--", ...mutant("cuts-long-texts"));
  // Shrinking takes many runs, and has tests of its own.
  const folder = new RunFolder(project.at(".ghidra-harness"));
  const file = folder.saveShrunk("mine/long", ", cut down. It fails argument.intact on a fresh server.", "cases: []");
  await folder.savePage();

  const page = await open(folder.path, "case=mine/long", PHONE);
  expect(await texts(page, ".card dd > code:has-text('bbb')")).toEqual(
    Array(2).fill(expect.stringMatching(/^new_name in the body/)),
  );
  const cited = await texts(page, ".card dd > pre, .cited .event");
  expect(cited).toEqual(Array(4).fill(expect.stringContaining('… "new_name":"bbb')));
  expect(await texts(page, ".file pre")).toContain("cases: []");
  expect(await cutOff(page, "html, article")).toEqual([]);
  await goTo(page, { view: "summary" });
  const href = await page.getByRole("link", { name: "shrunk/" }).evaluate((link) => link.href);
  expect(fileURLToPath(href)).toBe(file);
});
