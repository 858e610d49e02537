import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Static, TSchema } from "@sinclair/typebox";
import {
  type Contract,
  ExchangeSchema,
  type Operation,
  type Recording,
  RoutesSchema,
} from "../../cases/format/contract.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { refuseNewerFormat } from "../../cases/format/io/validate.ts";
import { valueAt } from "../../cases/format/placeholders.ts";
import { PROFILES } from "../../cases/format/vocabulary.ts";
import {
  checkSize,
  filesIn,
  parseChecked,
  parseJson,
  readSource,
  refuseRepeatedPaths,
  type Source,
} from "../contract/files.ts";

/** How --contract names the embedded contract, and the commit of ghidra-mcp that it was recorded from. */
export const EMBEDDED = "embedded";
export const EMBEDDED_COMMIT = "0e5f0a41";
export const ROUTES_FILE = "routes.json";
export const PROVENANCE_FILE = "provenance.json";

type Parse = <Schema extends TSchema>(source: Source, schema: Schema) => Static<Schema>;

/** Reads `routes.json` and a `replies-PROFILE.jsonl` for each server that has one. */
export function readRecordedFolder(folder: string, parse: Parse = parseChecked): Contract {
  const routesFile = join(folder, ROUTES_FILE);
  const replyFiles = PROFILES.flatMap((server) =>
    filesIn(folder, new RegExp(`^replies-${server}\\.jsonl$`)).map((file) => ({ server, file })),
  );
  const provenance = [join(folder, PROVENANCE_FILE)].filter((file) => existsSync(file));
  checkSize([...provenance, routesFile, ...replyFiles.map(({ file }) => file)]);
  for (const file of provenance) refuseNewerFormat(valueAt(parseJson(readSource(file)), "format"), () => file);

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
      const failure = status === 200 ? { error } : { status, error: true };
      recordings.push({ server, path, arguments: { ...body, ...query }, response, ...failure });
    }
  }
  return { source: folder, routes, recordings };
}

/** The package's own files are checked by its tests, not at each start. */
export function readEmbedded(): Contract {
  const { routes, recordings } = readRecordedFolder(packagePath("fixtures", "contract"), ({ text }) =>
    JSON.parse(text),
  );
  return { source: EMBEDDED, routes: routes.map(withDescriptions), recordings };
}

/** The table holds no prose, and a server that loses descriptions can only be caught if it is given some. */
function withDescriptions(route: Operation): Operation {
  const describe = (params: Operation["params"]) =>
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
