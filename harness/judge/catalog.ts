import type { Operation } from "../../cases/format/contract.ts";
import type { CatalogRule, ToolsExpectation } from "../../cases/format/expectation.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import { isStateless } from "../../cases/format/mcp.ts";
import { byHarm } from "../../cases/format/permissions.ts";
import { valueAt } from "../../cases/format/placeholders.ts";
import type { Pin } from "../../cases/format/tool-map.ts";
import {
  argumentIn,
  argumentSchemas,
  type ListedTool,
  pinFor,
  pinsIn,
  toolForRoute,
} from "../../cases/format/tool-map.ts";
import type { CaseContext } from "./context.ts";
import type { Exchange } from "./exchanges.ts";
import { capabilitiesOf } from "./exchanges.ts";
import { type Observation, show, showWhole } from "./finding.ts";
import { compileSchema, schemaBreach } from "./json-schema.ts";
import { judgeOffers } from "./offers.ts";
import { judgeProviders, judgeSize } from "./providers.ts";

const PORTABLE_NAME = /^[\w-]{1,64}$/;
const MCP_NAME = /^[\w.-]{1,128}$/;

interface Catalog {
  context: CaseContext;
  tools: ListedTool[];
  isStateless: boolean;
  /** Each served route that the target covers, with the name that its tool should have, and the tool if listed. */
  offers: { route: Operation; name: string; tool: ListedTool | undefined; pin?: Pin }[];
}

export function* judgeTools(
  context: CaseContext,
  expectation: ToolsExpectation,
  listing: Exchange,
): Generator<Observation> {
  const { tools, request } = listing;
  const { target, served, routes } = context;
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  const nameOf = (toolOrRoute: string): string =>
    toolOrRoute.startsWith("/")
      ? toolForRoute(target, routes.find(({ path }) => path === toolOrRoute) ?? { path: toolOrRoute }, tools)
      : toolOrRoute;

  // An empty list would satisfy every rule and every exclusion.
  if (tools.length === 0) {
    yield { check: "tool.listed", expected: "a list of tools", received: "none" };
    return;
  }
  for (const name of (expectation.include ?? []).map(nameOf)) if (!byName.has(name)) yield missing(name);
  for (const name of (expectation.exclude ?? []).map(nameOf)) {
    if (byName.has(name)) yield { check: "tool.hidden", tool: name, expected: `no ${name}`, received: "it is listed" };
  }
  yield* judgeOffers(target, expectation, tools);
  const offers = served.flatMap((route) => {
    const pins = target.tools ? pinsIn(target).filter((pin) => pin.route === route.path) : [undefined];
    return pins.map((pin) => {
      const name = pin?.tool ?? toolForRoute(target, route, tools);
      return { route, name, tool: byName.get(name), pin };
    });
  });
  for (const rule of expectation.rules ?? [])
    yield* RULES[rule]({ context, tools, offers, isStateless: isStateless(request.message) });
}

/** The listed tools that no case would call: they serve no route, and no case names them. */
export function unmappedTools(
  { target, routes, backend }: CaseContext,
  calledByName: string[],
  tools: ListedTool[],
): string[] {
  const mapped = routes
    .filter(({ path, catalog_only }) => !catalog_only && (!target.tools || pinFor(target, path)))
    .map((route) => toolForRoute(target, route, tools));
  const reached = new Set([
    ...mapped,
    ...calledByName,
    ...(backend.isGeneral ? pinsIn(target).map(({ tool }) => tool) : []),
  ]);
  return [...new Set(tools.map(({ name }) => name))].filter((name) => !reached.has(name)).sort();
}

function missing(name: string): Observation {
  return { check: "tool.listed", tool: name, expected: `a tool named ${name}`, received: "none" };
}

const RULES: Record<CatalogRule, (catalog: Catalog) => Generator<Observation>> = {
  *routes({ offers }) {
    for (const [name, sharing] of groupBy(offers, (offer) => offer.name)) {
      if (!sharing[0].tool) yield missing(name);
      else if (sharing.length > 1 && !sharing[0].pin) {
        const expected = `a tool for each of ${sharing.map(({ route }) => route.path).join(", ")}`;
        yield { check: "tool.listed", tool: name, expected, received: `only ${name}` };
      }
    }
  },

  *parameters({ offers }) {
    for (const { route, name, tool, pin } of offers) {
      if (!tool) yield missing(name);
      const offered = argumentSchemas(tool);
      for (const param of tool ? route.params : []) {
        const argument = argumentIn(pin, param.name);
        if (argument === undefined || offered.has(argument)) continue;
        const received = [...offered.keys()].join(", ") || "no arguments";
        yield { check: "tool.parameters", tool: name, expected: `an argument ${argument} on ${name}`, received };
      }
    }
  },

  *names({ tools, offers }) {
    for (const [name, { length }] of groupBy(tools, (tool) => tool.name)) {
      if (length > 1) yield { check: "tool.distinct", tool: name, expected: `one ${name}`, received: `${length}` };
      if (PORTABLE_NAME.test(name)) continue;
      // MCP only recommends a form, and most agents rewrite a name. One that was made from a route has to be usable.
      const level = MCP_NAME.test(name) || !offers.some((offer) => offer.name === name) ? "should" : "must";
      yield {
        check: "tool.name",
        level,
        tool: name,
        expected: "1 to 64 of A-Z a-z 0-9 _ -",
        received: showWhole(name),
      };
    }
  },

  *schemas({ tools, isStateless }) {
    for (const { name, inputSchema, outputSchema } of tools) {
      const schemas = outputSchema === undefined ? { inputSchema } : { inputSchema, outputSchema };
      for (const [key, schema] of Object.entries(schemas)) {
        // Since 2026-07-28 a result may be any JSON value.
        const mayBeAny = isStateless && key === "outputSchema";
        const compiled =
          !mayBeAny && isRecord(schema) && schema.type !== "object"
            ? 'its type is not "object"'
            : compileSchema(schema);
        if (typeof compiled !== "string") continue;
        yield { check: "tool.schema", tool: name, expected: `a valid ${key} on ${name}`, received: compiled };
      }
    }
  },

  *defaults({ tools }) {
    for (const tool of tools) {
      for (const [argument, schema] of argumentSchemas(tool)) {
        const breach = "default" in schema && schemaBreach(schema, schema.default);
        if (!breach) continue;
        const expected = `the default of ${tool.name}.${argument} ${breach}`;
        yield { check: "tool.default", tool: tool.name, expected, received: showWhole(schema.default) };
      }
    }
  },

  *descriptions({ tools, offers }) {
    const isBlank = (text: unknown): boolean => typeof text !== "string" || text.trim() === "";
    const undescribed = new Set(
      offers.filter(({ route, pin }) => !route.description && !pin?.examples).map(({ name }) => name),
    );
    for (const { name, description } of tools) {
      if (!isBlank(description) || undescribed.has(name)) continue;
      const message = "A tool has no description, so the model has to guess what it does.";
      yield {
        check: "tool.description",
        message,
        tool: name,
        expected: `text on ${name}`,
        received: showWhole(description),
      };
    }
    for (const { route, name, tool, pin } of offers) {
      const offered = argumentSchemas(tool);
      for (const { name: param, description } of route.params) {
        const schema = offered.get(argumentIn(pin, param) ?? "");
        if (!description || !schema || !isBlank(schema.description)) continue;
        if (String(tool?.description).includes(description)) continue;
        const message = "The plugin's parameter descriptions are lost, so the model has to guess what to pass.";
        const expected = `${name}.${param}: ${show(description)}`;
        yield { check: "tool.description", message, tool: name, expected, received: "no description" };
      }
    }
  },

  providers: ({ tools }) => judgeProviders(tools),

  size: ({ tools }) => judgeSize(tools),

  *capability({ context }) {
    const declared = capabilitiesOf(context.exchanges);
    if (isRecord(valueAt(declared, "tools"))) return;
    yield { check: "catalog.capability", expected: "capabilities with tools", received: showWhole(declared) };
  },

  *"dry-run"({ context, offers }) {
    const { name: flag = "" } = context.backend.trialFlag ?? {};
    // A finding shows its first tool, and names only a few more.
    for (const { route, name, tool } of offers.toSorted((a, b) => byHarm(a.route.effect, b.route.effect))) {
      if (!tool) yield missing(name);
      const ignoresIt = route.honours_dry_run === false && !route.params.some((param) => param.name === flag);
      if (!ignoresIt || route.effect === "read" || !argumentSchemas(tool).has(flag)) continue;
      yield { check: "tool.dry-run", tool: name, expected: `no ${flag} on ${name}`, received: "it is offered" };
    }
  },
};
