// An import between folders is forbidden unless this table allows it, so a new folder starts closed. Biome matches only
// the text of an import, which from a subfolder cannot tell a neighbour from another layer. This resolves each one.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { pathToFileURL } from "node:url";
import { parseSync } from "rolldown/utils";

const FORMAT = ["cases/format"];
const OUTSIDE = [...FORMAT, "fake-ghidra", "fake-model", "fixtures", "reports"];
const layers = (names) => names.split(" ").map((name) => `harness/${name}`);
const UP_TO_RUN = [...OUTSIDE, ...layers("sandbox mcp source judge store plan answers session agents run")];
const COMMANDS = layers("audit bench init evidence");

/** The folders and files that each folder may import, beside its own. */
const ALLOWED = {
  "fake-ghidra": FORMAT,
  "fake-model": FORMAT,
  reports: FORMAT,
  // A reference server that shared the harness's code would share its mistakes.
  fixtures: ["cases/format/io/lines.ts"],
  "harness/sandbox": FORMAT,
  "harness/mcp": [...FORMAT, ...layers("sandbox")],
  "harness/source": FORMAT,
  "harness/judge": [
    ...FORMAT,
    "reports/results.ts",
    "reports/plain-text.ts",
    "reports/plugin-source.ts",
    "fake-model/rules",
  ],
  "harness/store": [...OUTSIDE, ...layers("sandbox mcp judge")],
  "harness/plan": [...FORMAT, "fixtures", "reports", ...layers("judge store")],
  "harness/answers": [...FORMAT, "fixtures/generators", "reports/plain-text.ts", ...layers("mcp judge")],
  "harness/session": [...OUTSIDE, ...layers("sandbox mcp judge store plan answers")],
  "harness/agents": [...OUTSIDE, ...layers("sandbox mcp judge store plan session")],
  "harness/run": UP_TO_RUN,
  "harness/audit": UP_TO_RUN,
  "harness/bench": UP_TO_RUN,
  "harness/init": UP_TO_RUN,
  "harness/evidence": [...UP_TO_RUN, ...layers("bench")],
  "harness/library": [...UP_TO_RUN, ...COMMANDS],
  "harness/cli": [...UP_TO_RUN, ...COMMANDS, ...layers("library")],
  "harness/dev": [...UP_TO_RUN, ...COMMANDS],
};

/** The judge is pure: it takes no package that reads a file, runs a process or opens a socket. */
const PACKAGES = { "harness/judge": ["node:util", "node:crypto", "ajv", "ajv-draft-04", "jsonc-parser", "tokenx"] };

const SOURCE = /\.[cm]?[jt]s$/;
/** Its tests put the layers together. */
const HARNESS_TEST = /^harness\/(e2e\/|.*\.test(kit)?\.)/;
const NOT_SOURCE = /^(\.|node_modules$|dist$)/;

const isWithin = (path, folder) => path === folder || path.startsWith(`${folder}/`);

/** What a file imports, for its types or lazily too. */
function importsOf(file, text) {
  const { staticImports, staticExports, dynamicImports } = parseSync(file, text).module;
  const named = [
    ...[...staticImports, ...staticExports.flatMap(({ entries }) => entries)].flatMap(
      ({ moduleRequest }) => moduleRequest?.value ?? [],
    ),
    ...dynamicImports.map(({ moduleRequest: { start, end } }) => text.slice(start + 1, end - 1)),
  ];
  return [...new Set(named)];
}

const pathOf = (name, file) => posix.join(posix.dirname(file), name);

/** The imports of a file that are not allowed. Its path is from the repository's root. */
export function forbiddenImports(file, text) {
  if (HARNESS_TEST.test(file)) return [];
  const [own] = /^(harness\/)?[^/]+/.exec(file);
  return importsOf(file, text).filter((name) => {
    if (!name.startsWith(".")) return PACKAGES[own]?.every((allowed) => !isWithin(name, allowed));
    return ![own, ...(ALLOWED[own] ?? [])].some((allowed) => isWithin(pathOf(name, file), allowed));
  });
}

/** Chains of imports that end where they began. `sources` maps each path to its text. */
export function importCircles(sources) {
  const seen = new Set();
  function circlesFrom(file, chain) {
    if (chain.includes(file)) return [[...chain.slice(chain.indexOf(file)), file]];
    if (seen.has(file) || !sources.has(file)) return [];
    seen.add(file);
    return importsOf(file, sources.get(file))
      .filter((name) => name.startsWith("."))
      .flatMap((name) => circlesFrom(pathOf(name, file), [...chain, file]));
  }
  return [...sources.keys()].flatMap((file) => circlesFrom(file, []));
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  const folders = readdirSync(".", { withFileTypes: true }).filter(
    (at) => at.isDirectory() && !NOT_SOURCE.test(at.name),
  );
  const files = folders.flatMap(({ name }) => readdirSync(name, { recursive: true }).map((path) => `${name}/${path}`));
  const sources = new Map(files.filter((file) => SOURCE.test(file)).map((file) => [file, readFileSync(file, "utf8")]));
  const refuse = (message) => {
    console.error(message);
    process.exitCode = 1;
  };
  for (const [file, text] of sources) {
    for (const name of forbiddenImports(file, text)) {
      refuse(`${file}: may not import ${name}. The table in imports.js says what it may.`);
    }
  }
  for (const circle of importCircles(sources)) {
    refuse(`${circle.join(" → ")}: these imports form a circle. Move what the files share into one of them.`);
  }
}
