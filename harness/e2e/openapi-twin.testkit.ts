// ghidra-mcp's plugin as an OpenAPI file describes it, so that the reference bridge can be gated as any other bridge is.

import { servedRoutes } from "../../cases/format/contract.ts";
import { loadTarget } from "../../cases/format/load-target.ts";
import { schemaText } from "../../fake-ghidra/ghidra-mcp/discovery.ts";
import { loadContract } from "../../fake-ghidra/ghidra-mcp/load.ts";

const TYPES = ["string", "integer", "number", "boolean", "array", "object"];
/** What the bridge can do whatever its plugin is. */
const FEATURES = [
  "auth-token",
  "cancellation",
  "cors",
  "debug-log",
  "many-requests-at-a-time",
  "one-request-at-a-time",
];

const answering = (example) => ({ 200: { description: "OK", content: { "text/plain": { example } } } });

function schemaOf({ type, param_type, default: usual }) {
  return {
    ...(TYPES.includes(type) && { type }),
    ...(param_type === "address" && { format: "address" }),
    ...(usual !== undefined && { default: usual }),
  };
}

function operationOf({ path, effect, params, method }, all) {
  const [query, body] = ["query", "body"].map((place) => params.filter(({ source }) => source === place));
  const schema = {
    type: "object",
    properties: Object.fromEntries(body.map((param) => [param.name, schemaOf(param)])),
    required: body.flatMap(({ name, required }) => (required ? name : [])),
  };
  return {
    "x-effect": effect,
    parameters: query.map((param) => ({
      name: param.name,
      in: "query",
      required: param.required,
      schema: schemaOf(param),
    })),
    ...(method === "POST" && { requestBody: { content: { "application/json": { schema } } } }),
    responses: answering(path === "/mcp/schema" ? schemaText(all, []) : `The plugin has run ${path}.`),
  };
}

/** The target and the contract, with only the routes that are named. */
export function twinFiles(paths) {
  const { env, transports, connectedBy, housekeeping, staticTools, bootstrap, features, roles } =
    loadTarget("ghidra-mcp");
  const named = ["/mcp/schema", ...paths, ...JSON.stringify(roles).match(/\/\w+/g)];
  const routes = servedRoutes(loadContract().routes, "gui")
    .filter(({ path }) => named.includes(path))
    .map((route) => ({ ...route, honours_dry_run: false }));
  const contract = {
    openapi: "3.1.0",
    info: { title: "The twin", version: "1" },
    paths: Object.fromEntries(
      routes.map((route) => [route.path, { [route.method.toLowerCase()]: operationOf(route, routes) }]),
    ),
  };
  const target = {
    ...{ format: 1, name: "twin", extends: "http", contract: "twin-openapi.json" },
    ...{
      env,
      transports,
      connectedBy,
      housekeeping,
      staticTools,
      roles,
      bootstrap: [...bootstrap, "connect_instance"],
    },
    features: Object.fromEntries(FEATURES.map((name) => [name, features[name]])),
  };
  return { "twin.yaml": JSON.stringify(target), "twin-openapi.json": JSON.stringify(contract) };
}
