import { pathToFileURL } from "node:url";
import { servedRoutes } from "../../../cases/format/contract.ts";
import { packagePath } from "../../../cases/format/io/package-path.ts";
import { schemaText } from "../../../fake-ghidra/ghidra-mcp/discovery.ts";
import { loadContract } from "../../../fake-ghidra/ghidra-mcp/load.ts";
import { shellWords } from "../../../reports/plain-text.ts";
import { BRIDGE, CLI, NODE } from "../workspace.testkit.ts";

const script = (body) => `#!/bin/sh\n${body}\n`;
const launcher = (words) => script(`exec ${shellWords(words)} "$@"`);
const importing = (fixture) => `import("${pathToFileURL(packagePath("dist/fixtures", fixture, "main.js"))}");`;
const bridge = launcher(BRIDGE);

/** Programs that the docs take a user to have. `bin` is first on PATH. */
export const PROGRAMS = {
  "bin/ghidra-harness": launcher([NODE, CLI]),
  "bin/npx": script('exec "$@"'),
  "bin/bridge-mcp-ghidra": bridge,
  "bin/my-server": bridge,
  "bin/my-ghidra-server": launcher([NODE, packagePath("dist/fixtures/in-memory-ghidra/main.js")]),
  "old/bin/bridge-mcp-ghidra": bridge,
  "new/bin/bridge-mcp-ghidra": bridge,
  // `python my_bridge.py --ghidra-server URL`
  "bin/python": script(`exec ${shellWords([NODE, packagePath("harness/e2e/own-bridge.testkit.js")])} "$3"`),
  "bin/mcp-server-filesystem": launcher([
    NODE,
    packagePath("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"),
  ]),
  "bin/reference-ghidra-bridge": launcher([NODE, packagePath("dist/fixtures/ghidra-bridge/main.js")]),
  "import-everything.sh": script("echo imported"),
};

const routes = servedRoutes(loadContract().routes, "gui");

/** A checkout of ghidra-mcp in which nothing has drifted. */
function checkout(folder) {
  const endpoints = routes.map(({ path, method, category, params }) => ({
    path,
    method,
    category,
    params: params.map(({ name }) => name),
  }));
  return {
    [`${folder}/tests/endpoints.json`]: JSON.stringify({ endpoints }),
    [`${folder}/tests/conformance/snapshots/mcp_schema.snap`]: schemaText(routes, []),
    [`${folder}/tests/conformance/corpus/reads.yaml`]: "tool_cases: [{ tool: get_metadata }]",
  };
}

const mayRead = routes.filter(({ effect }) => effect === "read").map(({ path }) => path.slice(1).replaceAll("/", "_"));

/** Files that the docs take a user to have. `home` is HOME. */
export const FILES = {
  ...checkout("path/to/ghidra-mcp"),
  ...checkout("ghidra-mcp"),
  "two-routes/routes.json": JSON.stringify(routes.filter(({ path }) => /^.(list_functions|set_comment)$/.test(path))),
  "server/main.js": importing("reference-bridge"),
  "path/to/rea/scripts/rea.mjs": importing("rea-stand-in"),
  "steps.yaml": "- call: list_strings",
  "mine.yaml": "cases: [{ id: mine/save, steps: [{ call: /save_program, expect: { forwarded: true } }] }]",
  ".claude/settings.json": JSON.stringify({
    permissions: {
      defaultMode: "default",
      disableAutoMode: "disable",
      allow: mayRead.map((tool) => `mcp__ghidra__${tool}`),
    },
  }),
  "home/.codex/config.toml": `[mcp_servers.ghidra-mcp]
command = "bridge-mcp-ghidra"
enabled_tools = ${JSON.stringify(mayRead)}
default_tools_approval_mode = "approve"`,
};
