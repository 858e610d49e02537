import { unescape as percentDecoded } from "node:querystring";
import type { Operation } from "../../cases/format/contract.ts";

interface Match {
  route: Operation;
  /** The path's parameters, decoded. */
  values: Record<string, string>;
}

/** Finds the operations whose template a path fits. */
export class Router {
  readonly #patterns: { route: Operation; pattern: RegExp; names: string[] }[];

  constructor(routes: readonly Operation[]) {
    const rank = ({ path, template = path }: Operation): string =>
      template
        .split("/")
        .map((segment) => Number(segment.includes("{")))
        .join("");
    // As OpenAPI has it, a fixed segment comes before a parameter.
    this.#patterns = routes
      .toSorted((a, b) => rank(a).localeCompare(rank(b)))
      .map((route) => {
        const parts = (route.template ?? route.path).split(/\{([^}]+)\}/);
        const source = parts.map((part, index) => (index % 2 ? "([^/]+)" : part.replace(/[^\w/%]/g, "\\$&")));
        return { route, pattern: new RegExp(`^${source.join("")}$`), names: parts.filter((_, index) => index % 2) };
      });
  }

  /** `path` is as it was sent, so an escaped slash stays inside its segment. */
  matches(path: string): Match[] {
    return this.#patterns.flatMap(({ route, pattern, names }) => {
      const found = pattern
        .exec(path)
        ?.slice(1)
        .map((value) => percentDecoded(value));
      // A server resolves these before it routes.
      if (!found || found.some((value) => value === "." || value === "..")) return [];
      return { route, values: Object.fromEntries(names.map((name, index) => [name, found[index] ?? ""])) };
    });
  }
}
