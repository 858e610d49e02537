import { existsSync, readFileSync } from "node:fs";
import { stringify } from "yaml";
import type { Config } from "../../cases/format/config.ts";
import { packagePath } from "../../cases/format/package-path.ts";
import { replaceFiles } from "../../cases/format/replace-files.ts";
import { plain } from "../../reports/plain-text.ts";
import { SUITES } from "../plan/suites.ts";
import { findSecrets } from "../tap/secrets.ts";
import { CONFIG_FILE } from "./config-file.ts";
import { type Flags, optionsFromFlags } from "./options.ts";
import { proposeTarget } from "./trial.ts";

const CASES_FOLDER = "ghidra-cases";
const TARGET_FILE = "ghidra-target.yaml";

export async function init(command: string[], flags: Flags): Promise<void> {
  const options = optionsFromFlags(flags, command);
  const proposal = options.command && (await proposeTarget(options));
  if (proposal) {
    for (const note of proposal.notes) console.log(plain(note));
    if (proposal.target) writeNew(TARGET_FILE, schemaHint("target") + stringify(proposal.target, { lineWidth: 120 }));
  }
  const config: Config = {
    ...withoutSecrets(options),
    ...(proposal?.target && { target: TARGET_FILE }),
    suite: Object.keys(SUITES).filter((name) => SUITES[name]?.byDefault),
    cases: [CASES_FOLDER],
  };
  writeNew(CONFIG_FILE, schemaHint("config") + stringify({ format: 1, ...config }));
  writeNew(
    `${CASES_FOLDER}/example.yaml`,
    schemaHint("case", "..") + readFileSync(packagePath("cases", "example.yaml")),
  );
  console.log("Next: ghidra-harness run");
}

/** The config is meant to be committed. */
function withoutSecrets({ command, env, ...rest }: Config): Config {
  const safe = Object.entries(env ?? {}).filter(([name, value]) => findSecrets({ [name]: value }, []).length === 0);
  return {
    ...(command && findSecrets({}, command).length === 0 && { command }),
    ...(safe.length > 0 && { env: Object.fromEntries(safe) }),
    ...rest,
  };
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
