import { existsSync, readFileSync } from "node:fs";
import { stringify } from "yaml";
import type { Config } from "../../cases/format/config.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { replaceFiles } from "../../cases/format/io/replace-files.ts";
import { hasPlugin, type Target } from "../../cases/format/target.ts";
import { plain } from "../../reports/plain-text.ts";
import { notRun, suiteOf } from "../../reports/results.ts";
import { proposeTarget } from "../init/trial.ts";
import { planRun } from "../plan/plan.ts";
import { selectCases } from "../plan/select.ts";
import { defaultSuites } from "../plan/suites.ts";
import { CONFIG_FILE, CONFIG_FILES } from "../run/config-file.ts";
import { type Flags, loadSubject, optionsFromFlags, selectionOf } from "../run/options.ts";
import { withSecretsNamed } from "../run/variables.ts";

const CASES_FOLDER = "ghidra-cases";
const TARGET_FILE = "ghidra-target.yaml";

export async function init(command: string[], flags: Flags): Promise<void> {
  const options = optionsFromFlags(flags, command);
  const proposal = options.command && (await proposeTarget(options));
  if (proposal) {
    for (const note of proposal.notes) console.log(plain(note));
    if (proposal.target) writeNew(TARGET_FILE, schemaHint("target") + stringify(proposal.target, { lineWidth: 120 }));
  }
  const { options: shareable, names } = withSecretsNamed(options);
  // The example calls a route, which needs a plugin behind the server.
  const hasExample = hasPlugin(loadSubject(options).target);
  const config: Config = {
    ...shareable,
    ...(proposal?.target && { target: TARGET_FILE }),
    ...(hasExample && { suite: suitesThatApply(options, proposal?.target), cases: [CASES_FOLDER] }),
  };
  const existing = CONFIG_FILES.find((name) => existsSync(name));
  writeNew(existing ?? CONFIG_FILE, schemaHint("config") + stringify({ format: 1, ...config }));
  if (hasExample) {
    const example = readFileSync(packagePath("cases", "example.yaml"));
    writeNew(`${CASES_FOLDER}/example.yaml`, schemaHint("case", "..") + example);
  }
  if (names.length > 0) console.log(`The config holds no secret. Before a run, set ${names.join(" and ")}.`);
  console.log(`Next: ghidra-harness run${options.command ? "" : " -- YOUR SERVER'S COMMAND"}`);
}

/** A suite that is named has to run, so one that is all about what the server does not offer is left out. */
function suitesThatApply(options: Config, proposed: Target | undefined): string[] {
  const described = loadSubject(options);
  const subject = { ...described, target: proposed ?? described.target };
  const around = { isolated: true, attached: false, ipv6: true, runUserFolder: true };
  const { sessions, skipped } = planRun(selectCases(selectionOf({}), subject), subject, around);
  const untested = skipped.filter(({ cause }) => notRun(cause, "").status === "untested");
  const applying = new Set([...sessions.flatMap(({ cases }) => cases), ...untested].map(({ id }) => suiteOf(id)));
  return defaultSuites(subject.target).filter((name) => applying.has(name));
}

function schemaHint(name: string, root = "."): string {
  return `# yaml-language-server: $schema=${root}/node_modules/ghidra-mcp-harness/cases/schemas/${name}.json\n`;
}

function writeNew(file: string, content: string): void {
  if (existsSync(file)) {
    console.log(`Kept ${file}, which is already there.`);
    return;
  }
  replaceFiles({ [file]: content });
  console.log(`Wrote ${file}.`);
}
