import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Static, Type } from "@sinclair/typebox";
import { type Contract, type Operation, type Param, ParamSchema, RoutesSchema } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { oneOf } from "../../cases/format/schema-parts.ts";
import { PROFILES, type Profile } from "../../cases/format/vocabulary.ts";
import { checkSize, filesIn, parseChecked, readSource, refuseRepeatedPaths, type Source } from "../contract/files.ts";
import { knownRoute, withLabels } from "./labels.ts";
import { readSnapshots } from "./snapshots.ts";

export const CATALOG_FILE = join("tests", "endpoints.json");
export const SNAPSHOTS_FOLDER = join("tests", "conformance", "snapshots");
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
  const routes = labelRoutes(schema.tools, catalog.endpoints, known);
  return { source: folder, routes, recordings: readSnapshots(replies, corpus, routes), fromSnapshots: true };
}

export function openCheckout(folder: string): CheckoutFiles {
  const catalogFile = join(folder, CATALOG_FILE);
  const schemaFile = join(folder, SNAPSHOTS_FOLDER, "mcp_schema.snap");
  if (!existsSync(schemaFile)) {
    throw new InputError(
      `${schemaFile}: no such file, and the catalog alone gives no parameter types. Use a checkout that has it, or leave out --contract.`,
    );
  }
  const snapshots = filesIn(join(folder, SNAPSHOTS_FOLDER), /\.snap$/);
  const corpus = filesIn(join(folder, CORPUS_FOLDER), /\.ya?ml$/);
  checkSize([catalogFile, ...snapshots, ...corpus]);

  const source = readSource(catalogFile);
  const catalog = parseChecked(source, CatalogSchema);
  refuseRepeatedPaths(source, ["endpoints"], catalog.endpoints);
  const schema = readServedTools(readSource(schemaFile));
  return { catalog, schema, replies: snapshots.filter((file) => file !== schemaFile), corpus };
}

/** Reads the body of /mcp/schema. */
export function readServedTools(source: Source): Static<typeof ServedSchema> {
  const schema = parseChecked(source, ServedSchema);
  refuseRepeatedPaths(source, ["tools"], schema.tools);
  return schema;
}

export function labelRoutes(tools: Tool[], endpoints: Endpoint[], known: Operation[]): Operation[] {
  const listed = new Map(endpoints.map((endpoint) => [endpoint.path, endpoint]));
  const served = new Map(tools.map((tool) => [tool.path, tool]));
  const namesSocket = endpoints.some(({ servers }) => servers?.includes("socket"));

  const routes = [...new Map<string, Tool | Endpoint>([...listed, ...served]).values()]
    .map((entry) => {
      const match = knownRoute(known, entry);
      const tool = served.get(entry.path);
      const endpoint = listed.get(entry.path);
      const headless = match?.params_by_server?.headless;
      const { read_only, destructive } = tool ?? {};
      return {
        path: entry.path,
        method: entry.method,
        category: entry.category ?? match?.category ?? "unknown",
        ...(entry.description !== undefined && { description: entry.description }),
        ...(tool?.category_description !== undefined && { category_description: tool.category_description }),
        servers: serversOf(endpoint?.servers, namesSocket, match),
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

/** A catalog that never names the socket counts it as part of the GUI. */
function serversOf(declared: Profile[] | undefined, namesSocket: boolean, match: Operation | undefined): Profile[] {
  const assumed = match?.servers ?? [...PROFILES];
  if (!declared) return assumed;
  const onSocket = !namesSocket && declared.includes("gui") && assumed.includes("socket");
  return PROFILES.filter((profile) => declared.includes(profile) || (profile === "socket" && onSocket));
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
