import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

interface PythonModule {
  python: string[];
  module: string;
  /** The folder of the script that imports it. With none, it is run with `-m`. */
  scriptFolder?: string;
}

const LARGEST_CONSOLE_SCRIPT = 4096;

// Importing a package to find its submodule would run its code, so the finders are asked one level at a time.
const LOCATE = `
import importlib.machinery, importlib.util, sys
name, script_folder = sys.argv[1:]
if script_folder:
    sys.path[0] = script_folder
def inside(package, part):
    return importlib.machinery.PathFinder.find_spec(part, list(package.submodule_search_locations))
top, *parts = name.split(".")
spec = importlib.util.find_spec(top)
for part in parts:
    spec = inside(spec, part)
if spec.submodule_search_locations and not script_folder:
    spec = inside(spec, "__main__")
print(spec.origin)
`;

/** Asks the server's own Python, which alone knows what PYTHONPATH and editable installs lead to. */
export async function locateModule(
  { python, module, scriptFolder = "" }: PythonModule,
  ask: (command: string[]) => Promise<string | undefined>,
): Promise<string | undefined> {
  const origin = await ask([...python, "-B", "-c", LOCATE, module, scriptFolder]);
  return origin && existsSync(origin) ? origin : undefined;
}

/** The module behind a script that an installer wrote for an entry in `[project.scripts]`. */
export function consoleScript(file: string): PythonModule | undefined {
  if (file.endsWith(".py") || statSync(file).size > LARGEST_CONSOLE_SCRIPT) return undefined;
  const text = readFileSync(file, "utf8");
  const [, module] = /^from ([\w.]+) import (\w+)$[\s\S]*\bsys\.exit\(\2[\w.]*\(\)\)\s*$/m.exec(text) ?? [];
  if (!module) return undefined;
  // Where the interpreter's path has a space, the first line names a shell instead.
  const [, python = join(dirname(file), "python")] = /^#!(\S*python[\d.]*)$/m.exec(text) ?? [];
  return { python: [python], module, scriptFolder: dirname(file) };
}
