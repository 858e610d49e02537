import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Static, Type } from "@sinclair/typebox";
import { type Contract, type Operation, type Param, ParamSchema, RoutesSchema } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { sameJson } from "../../cases/format/io/json.ts";
import { oneOf } from "../../cases/format/schema-parts.ts";
import { PROFILES, type Profile } from "../../cases/format/vocabulary.ts";
import { checkSize, filesIn, parseChecked, readSource, refuseRepeatedPaths, type Source } from "../contract/files.ts";
import { serverRulesIn } from "./java/servers.ts";
import { readJava } from "./java/source.ts";
import { annotatedTools } from "./java/tools.ts";
import { knownRoute, withLabels } from "./labels.ts";
import { RECORDED_RULES, serverRulesShownBy } from "./rules/servers.ts";
import { readSnapshots } from "./snapshots.ts";

export const CATALOG_FILE = join("tests", "endpoints.json");
export const SNAPSHOTS_FOLDER = join("tests", "conformance", "snapshots");
export const SCHEMA_FILE = join(SNAPSHOTS_FOLDER, "mcp_schema.snap");
export const CORPUS_FOLDER = join("tests", "conformance", "corpus");

const { Optional } = Type;
const { path, method, description, category_description, read_only, destructive } = RoutesSchema.items.properties;
const category = Optional(Type.String());
const Names = Optional(Type.Array(Type.String()));

// Upstream's files are open: a later version may add keys.
const EndpointSchema = Type.Object({
  path,
  method,
  category,
  description,
  params: Names,
  parameters: Names,
  servers: Optional(Type.Array(oneOf(PROFILES))),
});
const ToolSchema = Type.Object({
  path,
  method,
  category,
  description,
  category_description,
  read_only,
  destructive,
  params: Type.Array(Type.Object(ParamSchema.properties)),
});
const Statement = Optional(Type.Unknown());
const CatalogSchema = Type.Object({
  endpoints: Type.Array(EndpointSchema),
  total_endpoints: Statement,
  categories: Statement,
});
const ServedSchema = Type.Object({ tools: Type.Array(ToolSchema, { minItems: 1 }), count: Statement });

export type Endpoint = Static<typeof EndpointSchema>;
export type Tool = Static<typeof ToolSchema>;

export interface CheckoutFiles {
  catalog: Static<typeof CatalogSchema>;
  schema: Static<typeof ServedSchema>;
  /** The snapshots other than the schema. */
  replies: string[];
  corpus: string[];
}

/** Reads a ghidra-mcp checkout. What its files do not say comes from the `known` route with the same method and path. */
export function readCheckout(folder: string, known: Operation[]): Contract {
  const { catalog, schema, replies, corpus } = openCheckout(folder);
  const java = readJava(folder);
  const { endpoints = [] } = catalog ?? {};
  const tools = schema?.tools ?? annotatedTools(java);
  if (tools.length + endpoints.length === 0) {
    throw new InputError(
      `${folder}: this checkout of ghidra-mcp lists its routes neither in ${CATALOG_FILE}, nor in ${SCHEMA_FILE}, nor with @McpTool. ` +
        "Record its plugin with `contract record` and give that folder as --contract, or give --contract embedded.",
    );
  }
  const serverRules = serverRulesIn(java) ?? serverRulesShownBy([...tools, ...endpoints]);
  const labelled = labelRoutes(tools, endpoints, known, serverRules);
  const routes = labelled.map(({ catalog_only, ...route }) => {
    // With nothing else to make a schema of, the catalog's routes are the tools. With annotations, only theirs are.
    const isServed = schema ? !catalog_only : tools.length === 0 || tools.some(({ path }) => path === route.path);
    return isServed ? route : { ...route, catalog_only: true };
  });
  return {
    source: folder,
    routes,
    recordings: readSnapshots(replies, corpus, routes),
    fromSnapshots: true,
    ...(!schema && { schemaFrom: tools.length > 0 ? "Java source" : "catalog" }),
    ...(serverRules && !sameJson(serverRules, RECORDED_RULES) && { serverRules }),
  };
}

/** A fork may lack the catalog or the schema. */
export function openCheckout(folder: string): Omit<CheckoutFiles, "catalog" | "schema"> & Partial<CheckoutFiles> {
  const [catalogFile, schemaFile] = [CATALOG_FILE, SCHEMA_FILE]
    .map((name) => join(folder, name))
    .map((file) => (existsSync(file) ? file : undefined));
  const snapshots = filesIn(join(folder, SNAPSHOTS_FOLDER), /\.snap$/);
  const corpus = filesIn(join(folder, CORPUS_FOLDER), /\.ya?ml$/);
  checkSize([catalogFile ?? [], snapshots, corpus].flat());
  return {
    ...(catalogFile && { catalog: readCatalog(readSource(catalogFile)) }),
    ...(schemaFile && { schema: readServedTools(readSource(schemaFile)) }),
    replies: snapshots.filter((file) => file !== schemaFile),
    corpus,
  };
}

function readCatalog(source: Source): Static<typeof CatalogSchema> {
  const catalog = parseChecked(source, CatalogSchema);
  refuseRepeatedPaths(source, ["endpoints"], catalog.endpoints);
  return catalog;
}

/** Reads the body of /mcp/schema. */
export function readServedTools(source: Source): Static<typeof ServedSchema> {
  const schema = parseChecked(source, ServedSchema);
  refuseRepeatedPaths(source, ["tools"], schema.tools);
  return schema;
}

export function labelRoutes(
  tools: Tool[],
  endpoints: Endpoint[],
  known: Operation[],
  rules?: Contract["serverRules"],
): Operation[] {
  const listed = new Map(endpoints.map((endpoint) => [endpoint.path, endpoint]));
  const served = new Map(tools.map((tool) => [tool.path, tool]));
  const namesSocket = endpoints.some(({ servers }) => servers?.includes("socket"));

  const routes = [...new Map<string, Tool | Endpoint>([...listed, ...served]).values()]
    .map((entry) => {
      const match = knownRoute(known, entry);
      const tool = served.get(entry.path);
      const endpoint = listed.get(entry.path);
      const headless = rules?.headless.isShared ? undefined : match?.params_by_server?.headless;
      const category = entry.category ?? match?.category ?? "unknown";
      const { read_only, destructive } = tool ?? {};
      return {
        path: entry.path,
        method: entry.method,
        category,
        ...(entry.description !== undefined && { description: entry.description }),
        ...(tool?.category_description !== undefined && { category_description: tool.category_description }),
        servers: serversOf(endpoint?.servers, namesSocket, match, rules?.socket.isShared),
        // Whatever its schema calls it, a change to a debugger runs or alters a process.
        ...(!match &&
          !read_only &&
          (category === "debugger" || entry.path.startsWith("/debugger/")) && { effect: "execute" as const }),
        ...(read_only !== undefined && { read_only }),
        ...(destructive !== undefined && { destructive }),
        // The schema is the GUI's, so it lacks the headless server's own routes. The known table has their types.
        ...(!tool && (!match || match.catalog_only) && { catalog_only: true }),
        params: tool ? tool.params.map(withKnownKeys) : catalogParams(entry.method, endpoint, match),
        // The recorded schema is the GUI's, so it cannot show where the headless server differs.
        ...(headless && { params_by_server: { headless } }),
      };
    })
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  return withLabels(routes, known);
}

/** A catalog that never names the socket counts it as part of the GUI. Where one class serves both, it has every route. */
function serversOf(
  declared: Profile[] | undefined,
  namesSocket: boolean,
  match: Operation | undefined,
  isShared = false,
): Profile[] {
  const assumed = match?.servers ?? PROFILES;
  const listed = declared ?? assumed;
  const onSocket = !namesSocket && listed.includes("gui") && (isShared || assumed.includes("socket"));
  return PROFILES.filter((profile) => listed.includes(profile) || (profile === "socket" && onSocket));
}

function withKnownKeys(param: Param): Param {
  return Object.fromEntries(
    Object.entries(param).filter(([key]) => Object.hasOwn(ParamSchema.properties, key)),
  ) as Param;
}

/** The catalog gives only names. An unknown one takes any value, in the place that the plugin's convention gives it. */
function catalogParams(
  method: Operation["method"],
  endpoint: Endpoint | undefined,
  match: Operation | undefined,
): Param[] {
  return (endpoint?.params ?? endpoint?.parameters ?? []).map((name) => {
    const source = method === "GET" || name === "program" ? "query" : "body";
    return match?.params.find((param) => param.name === name) ?? { name, type: "json", source, required: false };
  });
}
