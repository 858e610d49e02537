import { join } from "node:path";
import { type Static, type TSchema, Type } from "@sinclair/typebox";
import { type Route, RouteSchema } from "../../cases/format/contract.ts";
import { packagePath } from "../../cases/format/package-path.ts";
import { PROFILES } from "../../cases/format/vocabulary.ts";
import type { Contract, Recording } from "./contract.ts";
import { checkSize, filesIn, parseChecked, readSource, refuseRepeatedPaths, type Source } from "./files.ts";

export const ROUTES_FILE = "routes.json";

const RoutesSchema = Type.Array(RouteSchema, { minItems: 1 });
const Arguments = Type.Record(Type.String(), Type.Unknown());
const ExchangeSchema = Type.Object({
  path: Type.String(),
  query: Arguments,
  body: Type.Union([Arguments, Type.Null()]),
  status: Type.Integer(),
  response: Type.String(),
  error: Type.Optional(Type.Boolean()),
});

type Parse = <Schema extends TSchema>(source: Source, schema: Schema) => Static<Schema>;

/** Reads `routes.json` and a `replies-PROFILE.jsonl` for each server that has one. */
export function readRecordedFolder(folder: string, parse: Parse = parseChecked): Contract {
  const routesFile = join(folder, ROUTES_FILE);
  const replyFiles = PROFILES.flatMap((server) =>
    filesIn(folder, new RegExp(`^replies-${server}\\.jsonl$`)).map((file) => ({ server, file })),
  );
  checkSize([routesFile, ...replyFiles.map(({ file }) => file)]);

  const table = readSource(routesFile);
  const routes = parse(table, RoutesSchema);
  refuseRepeatedPaths(table, [], routes);

  const recordings: Recording[] = [];
  for (const { server, file } of replyFiles) {
    for (const [index, text] of readSource(file).text.split("\n").entries()) {
      if (text.trim() === "") continue;
      const {
        path,
        query,
        body,
        status,
        response,
        error = false,
      } = parse({ file, text, firstLine: index + 1 }, ExchangeSchema);
      // Any other status came from the HTTP server, not from a route.
      if (status === 200) recordings.push({ server, path, arguments: { ...body, ...query }, response, error });
    }
  }
  return { source: folder, routes, recordings };
}

/** The package's own files are checked by its tests, not at each start. */
export function readEmbedded(): Contract {
  const { routes, recordings } = readRecordedFolder(packagePath("fixtures", "contract"), ({ text }) =>
    JSON.parse(text),
  );
  return { source: "embedded", routes: routes.map(withDescriptions), recordings };
}

/** The table holds no prose, and a server that loses descriptions can only be caught if it is given some. */
function withDescriptions(route: Route): Route {
  const describe = (params: Route["params"]) =>
    params.map((param) => ({ ...param, description: `The ${param.name} argument of ${route.path}.` }));
  const byServer = Object.entries(route.params_by_server ?? {}).map(([server, params]) => [server, describe(params)]);
  return {
    ...route,
    description: `Calls ${route.method} ${route.path} on the plugin.`,
    category_description: `The routes of the ${route.category} category.`,
    params: describe(route.params),
    ...(byServer.length > 0 && { params_by_server: Object.fromEntries(byServer) }),
  };
}
