// Loads the files that the docs show, each as the command line would, and follows the docs' links.

import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { DecisionsSchema } from "../../cases/format/audit-decisions.ts";
import { ConfigSchema } from "../../cases/format/config.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { readYamlFile } from "../../cases/format/io/yaml-file.ts";
import { loadScenarios } from "../../cases/format/load-scenarios.ts";
import { loadTarget } from "../../cases/format/load-target.ts";
import { readOpenApi } from "../../fake-ghidra/openapi/read.ts";
import { selectCases } from "../plan/select.ts";
import { loadSubject, selectionOf } from "../run/options.ts";
import { readBaseline } from "../store/baseline-file.ts";
import { anchorsOf, blocksOf, linksOf, PAGES } from "./docs/blocks.testkit.ts";
import { workspace } from "./workspace.testkit.ts";

function selectFrom(file, page, text) {
  // An example's cases are for the target that the last command above it names.
  const ofPage = blocksOf(page);
  const above = ofPage.slice(
    0,
    ofPage.findIndex((block) => block.text === text),
  );
  const [, target] = /--target (\S+)/.exec(above.findLast(({ language }) => language === "sh")?.text) ?? [];
  const options = { cases: [file], target };
  expect(selectCases(selectionOf(options), loadSubject(options))).not.toEqual([]);
}

/** Nothing here can load a workflow, but a job has to give the action only inputs that it has. */
function checkJob(file) {
  const { inputs } = parse(readFileSync(packagePath("action.yml"), "utf8"));
  const [{ steps }] = Object.values(parse(readFileSync(file, "utf8")));
  const given = Object.keys(steps.find(({ uses }) => uses?.endsWith("ghidra-mcp-harness")).with);
  expect(Object.keys(inputs)).toEqual(expect.arrayContaining(given));
}

/** The first kind that has one of an example's keys is its kind. */
const KINDS = [
  { keys: ["probes"], name: "example.probes.yaml", load: selectFrom },
  { keys: ["scenarios"], load: (file) => loadScenarios([file]) },
  { keys: ["x-carrier"], partOf: "openapi: 3.1.0\npaths: { /a: { post: {} } }\n", load: (file) => readOpenApi(file) },
  { keys: ["accepted"], load: (file) => readYamlFile(file, DecisionsSchema) },
  { keys: ["known"], load: readBaseline },
  { keys: ["name"], load: loadTarget },
  { keys: ["connect", "tools"], partOf: "name: mine\nextends: ghidra-mcp\n", load: loadTarget },
  { keys: ["command", "suite", "target"], load: (file) => readYamlFile(file, ConfigSchema) },
  { keys: ["cases"], load: selectFrom },
  { keys: ["gate"], load: checkJob },
];

const blocks = PAGES.flatMap(blocksOf);
const examples = (language) =>
  blocks.filter((block) => block.language === language).map(({ page, text }) => [page, text.split("\n")[0], text]);

test("each block is in a language that a test reads, or is marked as text", () => {
  const isRead = ({ page, language }) =>
    ["sh", "console", "yaml", "json", "text"].includes(language) || (language === "ts" && page === "docs/cases.md");
  expect(blocks.filter((block) => !isRead(block))).toEqual([]);
});

test("no command is marked as text", () => {
  expect(examples("text").filter(([, first]) => /^(\$|npm|npx|ghidra-harness) /.test(first))).toEqual([]);
});

test.each(examples("yaml"))("the YAML of %s that starts with %j loads", (page, _, text) => {
  const keys = Object.keys(parse(text));
  const kind = KINDS.find((each) => each.keys.some((key) => keys.includes(key)));
  const { name = "example.yaml", partOf = "", load } = kind ?? expect.fail("Add this kind of file to KINDS.");
  load(workspace({ [name]: partOf + text }).at(name), page, text);
});

test.each(examples("json"))("the JSON of %s that starts with %j is JSON", (_page, _start, text) => {
  expect(JSON.parse(text)).toBeTypeOf("object");
});

test.each([...PAGES, "CHANGELOG.md", "CONTRIBUTING.md", "fixtures/contract/README.md"])(
  "the links of %s lead somewhere",
  (page) => {
    const broken = linksOf(page).filter((link) => {
      const [path, anchor] = link.split("#");
      const file = path ? join(dirname(page), path) : page;
      return !existsSync(packagePath(file)) || (anchor && !anchorsOf(file).includes(anchor));
    });
    expect(broken).toEqual([]);
  },
);
