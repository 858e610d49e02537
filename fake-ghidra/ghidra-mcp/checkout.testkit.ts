import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { embedded, scratchFolder } from "./plugin.testkit.ts";

export const CATALOG = "tests/endpoints.json";
const SCHEMA = "tests/conformance/snapshots/mcp_schema.snap";
export const javaFile = (name) => `src/main/java/com/xebyte/${name}.java`;

export function folderWith(files, folder = scratchFolder()) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  }
  return folder;
}

/** The catalog and schema of a checkout with these embedded routes and these new ones. A release says what only reads. */
export function listing(paths, { added = [], isRelease = true } = {}) {
  const routes = [...embedded.routes.filter(({ path }) => paths.includes(path)), ...added];
  const endpoints = routes.map(({ path, method, params, servers }) => ({
    path,
    method,
    params: params.map(({ name }) => name),
    servers: servers.filter((server) => server !== "socket"),
  }));
  const tools = routes
    .filter(({ servers }) => servers.includes("gui"))
    .map(({ path, method, category, description, params, effect }) => ({
      ...{ path, method, category, description, params },
      ...(isRelease && { read_only: effect === "read", destructive: false }),
    }));
  return { [CATALOG]: { endpoints }, [SCHEMA]: { tools } };
}
