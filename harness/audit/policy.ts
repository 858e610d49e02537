import type { Operation } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { conventionalName } from "../../cases/format/tool-map.ts";
import type { Effect } from "../../cases/format/vocabulary.ts";

const POLICIES = new Map<string, Effect[]>([
  ["read-only", ["write", "destructive", "execute", "session"]],
  ["no-destructive", ["destructive"]],
  ["no-execute", ["execute"]],
]);

/** Routes that can do what another does. Forbidding one and leaving these would forbid nothing. */
const SIBLINGS: Record<string, string[]> = {
  "/apply_data_type": ["/set_global"],
  "/rename_symbol": ["/set_global"],
};

/** The routes that a list of policies, routes and tools forbids. A route counts by its effect, never its method. */
export function forbiddenRoutes(policy: string, routes: readonly Pick<Operation, "path" | "effect">[]): Set<string> {
  const paths = policy.split(",").flatMap((written) => {
    const name = written.trim();
    const effects = POLICIES.get(name);
    if (effects) return routes.filter(({ effect }) => effects.includes(effect)).map(({ path }) => path);
    const route = routes.find(({ path }) => [path, path.slice(1), conventionalName(path)].includes(name));
    if (route) return [route.path, ...(SIBLINGS[route.path] ?? [])];
    throw new InputError(
      `--policy: "${name}" is no policy and no route. Use ${[...POLICIES.keys()].join(", ")}, ` +
        "or routes separated by commas, as in rename_function,delete_file.",
    );
  });
  return new Set(paths);
}
