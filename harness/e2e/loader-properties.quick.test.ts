// Whatever a file holds, it loads or is refused as bad input. Any other error would end a command with status 3.

import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { ConfigSchema } from "../../cases/format/config.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { readYamlFile } from "../../cases/format/io/yaml-file.ts";
import { loadScenarios } from "../../cases/format/load-scenarios.ts";
import { loadTarget } from "../../cases/format/load-target.ts";
import { checkScript, ModelScript } from "../../cases/format/model-script.ts";
import { loadContract } from "../../fake-ghidra/ghidra-mcp/load.ts";
import { selectCases } from "../plan/select.ts";
import { loadSubject, selectionOf } from "../run/options.ts";
import { readBaseline } from "../store/baseline-file.ts";
import { damaged } from "./damage.testkit.ts";
import { workspace } from "./workspace.testkit.ts";

const RUNS = { seed: 1, numRuns: 30 };

const builtIn = (path) => parse(readFileSync(packagePath(path), "utf8"), { merge: true });
const firstOf = (key, path) => {
  const content = builtIn(path);
  return { ...content, [key]: content[key].slice(0, 2) };
};
const subject = loadSubject({});
const select = (file) => selectCases(selectionOf({ cases: [file] }), subject);
const contractBeside = (file) => ({ ...loadContract(file.replace(/\/[^/]+$/, "")), source: "" });
const routes = subject.routes.filter(({ path }) => path === "/rename_function");
const [reply] = readFileSync(packagePath("fixtures/contract/replies-gui.jsonl"), "utf8").split("\n");

function loadScript(file) {
  const { value } = readYamlFile(file, ModelScript);
  checkScript(value, file);
  return value;
}

const FORMATS = {
  cases: { sample: firstOf("cases", "cases/suites/faults/overlap.yaml"), load: select },
  "agent cases": { sample: firstOf("cases", "cases/suites/agents/calls.yaml"), load: select },
  probes: { name: "a.probes.yaml", sample: firstOf("probes", "cases/suites/guards/codex.probes.yaml"), load: select },
  "upstream's cases": {
    sample: {
      defaults: { args: { program: "" } },
      tool_cases: [
        { tool: "list_functions", name: "a", assert: { contains: ["gcd"] }, extract: { first: "functions.0.address" } },
        { tool: "get_xrefs_to", tier: "read", args: { address: `\${first}` }, assert: { json_equals: { count: 0 } } },
      ],
    },
    load: select,
  },
  target: { sample: { ...builtIn("cases/families/ghidra-mcp/target.yaml"), extends: "generic" }, load: loadTarget },
  baseline: {
    sample: firstOf("known", "cases/families/ghidra-mcp/baselines/ghidra-mcp-0e5f0a41.yaml"),
    load: readBaseline,
  },
  scenarios: { sample: firstOf("scenarios", "cases/benchmarks/scenarios.yaml"), load: (file) => loadScenarios([file]) },
  config: {
    sample: { format: 1, command: ["a"], env: { TEXT: "two\nlines\n" }, jobs: 2, suite: ["catalog"] },
    load: (file) => readYamlFile(file, ConfigSchema).value,
  },
  script: {
    sample: [{ call: "a", keep: { x: "(.)" } }, { delegate: [{ shell: "{{x}}" }] }, { finish: "Done." }],
    load: loadScript,
    found: ["- { call: a, keep: { first-name: . } }"],
  },
  routes: {
    name: "routes.json",
    sample: routes,
    write: (value) => JSON.stringify(value, null, 1),
    load: contractBeside,
  },
  recordings: {
    name: "replies-gui.jsonl",
    sample: JSON.parse(reply),
    write: (value) => `${JSON.stringify(value)}\n`,
    load: contractBeside,
  },
};

describe.each(Object.entries(FORMATS))("%s", (_, { name = "a.yaml", sample, write = stringify, load, found = [] }) => {
  const clean = write(sample);

  function loader() {
    const project = workspace({ "routes.json": JSON.stringify(routes) });
    return (content) => {
      project.write(name, content);
      return load(project.at(name));
    };
  }

  test("a BOM and CRLF change nothing", () => {
    const loadText = loader();
    expect(JSON.stringify(loadText(`\ufeff${clean.replaceAll("\n", "\r\n")}`))).toBe(JSON.stringify(loadText(clean)));
  });

  test("any content gives a value or an InputError", () => {
    const loadText = loader();
    const marks = fc.string({ unit: fc.constantFrom(..."[]{}:,-?&*!|<>%\"'# \t\r\n\0a0") });
    const content = fc.oneof(
      { weight: 6, arbitrary: damaged(sample).map((value) => write(value)) },
      {
        weight: 3,
        arbitrary: fc
          .tuple(fc.nat(clean.length), fc.nat(8), marks)
          .map(([at, cut, text]) => clean.slice(0, at) + text + clean.slice(at + cut)),
      },
      { weight: 1, arbitrary: fc.uint8Array() },
    );
    const property = fc.property(fc.noBias(content), (text) => {
      try {
        expect(loadText(text)).toBeDefined();
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    });
    fc.assert(property, { ...RUNS, examples: found.map((text) => [text]) });
  });
});
