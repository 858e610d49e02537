import { existsSync } from "node:fs";
import { InputError } from "./io/input-error.ts";
import { packagePath } from "./io/package-path.ts";
import { readYamlFile } from "./io/yaml-file.ts";
import { type Scenario, ScenarioFileSchema } from "./scenario.ts";

/** Built-in scenarios by id, and every scenario of each file. With no name, all that are built in. */
export function loadScenarios(namesOrFiles: string[]): Scenario[] {
  const builtIn = loadScenarioFile(packagePath("cases", "benchmarks", "scenarios.yaml"));
  if (namesOrFiles.length === 0) return builtIn;
  const scenarios = namesOrFiles.flatMap((name) => {
    const known = builtIn.find(({ id }) => id === name);
    if (known || existsSync(name)) return known ?? loadScenarioFile(name);
    const ids = builtIn.map(({ id }) => id).join(", ");
    throw new InputError(`${name}: no such scenario or file. Use a file or one of: ${ids}. A command goes after --.`);
  });
  const repeated = scenarios.find(({ id }, index) => scenarios.findIndex((other) => other.id === id) < index);
  if (repeated) throw new InputError(`Two scenarios have the id ${repeated.id}. Rename or leave out one.`);
  return scenarios;
}

function loadScenarioFile(file: string): Scenario[] {
  const { value, locate } = readYamlFile(file, ScenarioFileSchema);
  for (const [index, { cold, warmup, fixture, steps }] of value.scenarios.entries()) {
    const at = (...path: (string | number)[]) => locate(["scenarios", index, ...path]);
    if (cold && warmup) throw new InputError(`${at("warmup")}: a cold scenario has no warm-up. Remove one of the two.`);
    if (fixture && steps[0]?.role !== "open")
      throw new InputError(`${at("fixture")}: nothing opens the fixture. Begin the steps with "role: open".`);
    for (const [number, { rpc, ...others }] of steps.entries()) {
      if (others.of && !others.role)
        throw new InputError(`${at("steps", number, "of")}: of is only for a role. Remove it.`);
      if (others.role && others.route)
        throw new InputError(`${at("steps", number, "route")}: a role finds its own route. Remove it.`);
      const stray = rpc && Object.keys(others).find((key) => key !== "within");
      if (stray) throw new InputError(`${at("steps", number, stray)}: ${stray} is only for a call. Remove it.`);
    }
  }
  return value.scenarios;
}
