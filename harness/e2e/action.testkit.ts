// Runs workflow steps as GitHub's runner does, for the few expressions and actions that this project's files use.
import { cpSync, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { parse } from "yaml";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { shellWords } from "../../reports/plain-text.ts";
import { CLI, NODE, workspace } from "./workspace.testkit.ts";

const BASH = ["--noprofile", "--norc", "-e", "-o", "pipefail", "-c"];
export const ACTION = parse(readFileSync(packagePath("action.yml"), "utf8"));
export const EXAMPLE = parse(readFileSync(packagePath("docs/example-workflow.yml"), "utf8"));

/** One job's machine. The harness is there as the install step leaves it; `.ci/action` runs that step in full. */
export function runner({ checkout, artifacts = new Map(), env = {}, programs = {} } = {}) {
  const [project, machine] = [workspace(), workspace({ path: "", summary: "" })];
  const harness = `exec ${shellWords([NODE, CLI])} "$@"`;
  const script = (path, code) => machine.write(path, `#!/bin/sh\n${code}\n`, 0o755);
  script("ghidra-harness-bin/ghidra-harness", programs["ghidra-harness"] ?? harness);
  // No test may change this machine's settings.
  for (const [name, code] of Object.entries({ sudo: "exit 1", sysctl: "exit 1", ...programs }))
    script(`bin/${name}`, code);
  const job = { project, output: "", summary: () => machine.read("summary"), steps };

  async function shell(code, variables) {
    machine.write("output", "");
    const added = machine.read("path").split("\n").filter(Boolean);
    const { exitCode, all } = await execa("bash", [...BASH, code], {
      ...{ cwd: project.folder, reject: false, all: true, extendEnv: false, stdin: "ignore" },
      env: {
        PATH: [...added, machine.at("bin"), process.env.PATH].join(":"),
        ...{
          HOME: machine.folder,
          RUNNER_TEMP: machine.folder,
          GITHUB_ACTIONS: "true",
          GITHUB_ACTION_PATH: packagePath(),
        },
        ...{
          GITHUB_PATH: machine.at("path"),
          GITHUB_OUTPUT: machine.at("output"),
          GITHUB_STEP_SUMMARY: machine.at("summary"),
        },
        ...env,
        ...variables,
      },
    });
    job.output += `${all}\n`;
    return exitCode;
  }

  async function uses(action, inputs) {
    if (action.startsWith("./")) {
      const defaults = Object.entries(ACTION.inputs).map(([name, input]) => [name, input.default ?? ""]);
      const all = Object.entries({ ...Object.fromEntries(defaults), ...inputs });
      return steps(ACTION.runs.steps, Object.fromEntries(all.map(([name, value]) => [`inputs.${name}`, value])));
    }
    const copy = (from, to) => cpSync(from, to, { recursive: true });
    const { name, pattern, path = "." } = inputs;
    if (action.startsWith("actions/checkout@")) copy(checkout, project.folder);
    else if (action.startsWith("actions/upload-artifact@")) {
      if (artifacts.has(name)) throw new Error(`Two artifacts are named ${name}.`);
      if (existsSync(project.at(path))) artifacts.set(name, { root: project.folder, path });
    } else if (action.startsWith("actions/download-artifact@")) {
      const found = [...artifacts].filter(([each]) =>
        pattern ? each.startsWith(pattern.slice(0, -1)) : each === name,
      );
      for (const [each, artifact] of found) {
        const from = join(artifact.root, artifact.path);
        copy(from, project.at(join(path, found.length > 1 ? each : "", statSync(from).isFile() ? artifact.path : "")));
      }
    } else throw new Error(`Unknown action ${action}.`);
    return 0;
  }

  /** Returns the status of the first step that fails. */
  async function steps(list, context = {}) {
    const fill = (fields = {}) =>
      Object.fromEntries(
        Object.entries(fields).map(([key, text]) => [
          key,
          String(text).replace(/\${{ (\S+) }}/g, (_, name) => context[name] ?? ""),
        ]),
      );
    const holds = (term) => {
      const [, name, operator, value] = /^(\S+) ([=!]=) '(.*)'$/.exec(term);
      return ((context[name] ?? "") === value) === (operator === "==");
    };
    let status = 0;
    for (const step of list) {
      const terms = step.if?.replace(/^\${{ | }}$/g, "").split(" && ") ?? [];
      const comparisons = terms.filter((term) => term !== "!cancelled()");
      if ((status !== 0 && comparisons.length === terms.length) || !comparisons.every(holds)) continue;
      const ended = await (step.run ? shell(fill(step).run, fill(step.env)) : uses(step.uses, fill(step.with)));
      status ||= ended;
      for (const [, name, value] of step.id ? machine.read("output").matchAll(/^(\w+)=(.*)$/gm) : []) {
        context[`steps.${step.id}.outputs.${name}`] = value;
      }
    }
    return status;
  }
  return job;
}
