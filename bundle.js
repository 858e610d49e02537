import { copyFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "rolldown";

/** The bundle holds other packages' code, so their licences travel with it. */
const licencesIn = (folder) => ({
  name: "licences",
  generateBundle() {
    const roots = [...this.getModuleIds()].flatMap((id) => /^.*node_modules.(@[^/\\]+.)?[^/\\]+/.exec(id)?.[0] ?? []);
    const texts = [...new Set(roots)].sort().map((root) => {
      const { name, version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
      const file = readdirSync(root).find((each) => /^licen[cs]e/i.test(each)) ?? this.error(`${name} has no licence.`);
      return `${name} ${version}\n\n${readFileSync(join(root, file), "utf8").trim()}\n`;
    });
    this.emitFile({ type: "asset", fileName: `${folder}/LICENSES.txt`, source: texts.join("\n---\n\n") });
  },
});

// A run starts the reference bridge about 40 times, and most of a start was spent loading the SDK's modules one by one.
// These bundles replace the entry files that tsc wrote, which behave alike and only start more slowly.
await build({
  input: {
    "fixtures/reference-bridge/main": "fixtures/reference-bridge/main.ts",
    "fixtures/mutants/main": "fixtures/mutants/main.ts",
    "fixtures/ghidra-bridge/main": "fixtures/ghidra-bridge/main.ts",
    "fixtures/ghidra-bridge/mutants/main": "fixtures/ghidra-bridge/mutants/main.ts",
    "fixtures/in-memory-ghidra/main": "fixtures/in-memory-ghidra/main.ts",
    "fixtures/in-memory-ghidra/mutants": "fixtures/in-memory-ghidra/mutants.ts",
    "fixtures/rea-stand-in/main": "fixtures/rea-stand-in/main.ts",
    "fixtures/rea-stand-in/mutants": "fixtures/rea-stand-in/mutants.ts",
  },
  platform: "node",
  plugins: [licencesIn("fixtures/bundled")],
  output: { dir: "dist", chunkFileNames: "fixtures/bundled/[name].js" },
});

// The command and each of its workers would load some 800 small modules. Each has a bundle of its own, so that a worker
// loads no planner and builds no schema. The packages that stay outside are loaded only by the few runs that use them,
// but for commander, which the test of the manual has to reach.
for (const entry of ["harness/cli/main", "harness/run/worker"]) {
  const folder = `harness/bundled/${basename(entry)}`;
  rmSync(join("dist", folder), { recursive: true, force: true });
  await build({
    input: { [entry]: `${entry}.ts` },
    platform: "node",
    external:
      /^(@modelcontextprotocol\/sdk|commander|execa|jstat|tinybench|toml-eslint-parser|web-tree-sitter|ws)(\/|$)/,
    resolve: { mainFields: ["module", "main"] },
    treeshake: { manualPureFunctions: ["Type"] },
    plugins: [licencesIn(folder)],
    output: { dir: "dist", chunkFileNames: `${folder}/[name].js` },
  });
}

// To parse the built-in suites took a fifth of a second at each start.
const { parseAhead } = await import("./dist/cases/format/io/own-yaml.js");
for (const name of readdirSync("cases", { recursive: true })) if (name.endsWith(".yaml")) parseAhead(name);

// The grammar's package would also install a native addon, so only its WebAssembly is shipped.
copyFileSync("node_modules/tree-sitter-java/tree-sitter-java.wasm", "dist/harness/source/java/grammar.wasm");
copyFileSync("node_modules/tree-sitter-java/LICENSE", "dist/harness/source/java/grammar.LICENSE.txt");
