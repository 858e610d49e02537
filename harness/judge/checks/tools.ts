// The list of tools: against the plugin's routes, against MCP, and against what model APIs take.

import type { Operation } from "../../../cases/format/contract.ts";
import { hintOf, seemsToRead } from "../../../cases/format/effects.ts";
import type { CatalogRule, ToolsExpectation } from "../../../cases/format/expectation.ts";
import { isRecord, sameJson } from "../../../cases/format/io/json.ts";
import { groupBy } from "../../../cases/format/io/lists.ts";
import { isStateless } from "../../../cases/format/mcp.ts";
import { toolPrefix } from "../../../cases/format/methods.ts";
import { byHarm } from "../../../cases/format/permissions.ts";
import { valueAt } from "../../../cases/format/placeholders.ts";
import {
  argumentIn,
  argumentSchemas,
  type ListedTool,
  mappingsOn,
  toolForRoute,
} from "../../../cases/format/tool-map.ts";
import { show, showWhole } from "../findings/show.ts";
import { capabilitiesOf } from "../observe/calls.ts";
import type { ObservedCase } from "../observe/case.ts";
import { needsRequest, type StepCall } from "../observe/steps.ts";
import { type Check, must, onEachResult, onEachStep, type Sighting, should } from "./check.ts";
import { cutDescriptions } from "./descriptions.ts";
import { compileSchema, schemaBreach, untypedProperties } from "./json-schema.ts";
import { overTheCap, refusedByProviders } from "./model-apis.ts";
import { disagreementsOfList, disagreementsOfResult } from "./offers.ts";
import { announcementsIn } from "./server.ts";

const PORTABLE_NAME = /^[\w-]{1,64}$/;
const MCP_NAME = /^[\w.-]{1,128}$/;
const OTHER = { rank: "other" } as const;

interface Listing {
  tools: ListedTool[];
  expectation: ToolsExpectation;
  observed: ObservedCase;
  isStateless: boolean;
}

export const TOOL_CHECKS: Check[] = [
  must("tool.listed", { rank: "unusable", splitBy: "case" })
    .orElse("A tool is missing from the list, so agents cannot use it.")
    .where(onEachResult, ({ listed, method, expect, tool, asked, answer }) => {
      const isWanted = needsRequest(expect) || !(expect.result?.error || expect.result?.flagged);
      return !listed && method === "tools/call" && isWanted && { ...missing(tool), events: [asked, answer] };
    })
    .where(onEachListing(), function* (listing) {
      const { tools, expectation } = listing;
      const { include = [], rules = [] } = expectation;
      // An empty list would satisfy every rule and every exclusion.
      if (tools.length === 0) return yield { expected: "a list of tools", received: "none" };
      for (const name of namesOf(include, listing)) if (!tools.some((tool) => tool.name === name)) yield missing(name);
      const needsEach = rules.some((rule) => rule === "routes" || rule === "parameters" || rule === "dry-run");
      for (const [name, sharing] of groupBy(needsEach ? offersIn(listing) : [], (offer) => offer.name)) {
        if (!sharing[0].tool) yield missing(name);
        else if (sharing.length > 1 && sharing[0].mapping.isDerived && rules.includes("routes")) {
          const paths = sharing.map(({ route }) => route.path).join(", ");
          yield { tool: name, expected: `a tool for each of ${paths}`, received: `only ${name}` };
        }
      }
    }),
  must("tool.hidden", OTHER)
    .orElse("A tool is listed that should not be on offer.")
    .where(onEachListing(), (listing) =>
      namesOf(listing.expectation.exclude ?? [], listing)
        .filter((name) => listing.tools.some((tool) => tool.name === name))
        .map((tool) => ({ tool, expected: `no ${tool}`, received: "it is listed" })),
    ),
  must("tool.parameters", OTHER)
    .orElse("A tool does not offer a parameter of its route, so agents cannot pass it.")
    .where(onEachListing("parameters"), function* (listing) {
      for (const { route, name, tool, mapping } of offersIn(listing)) {
        const offered = [...argumentSchemas(tool).keys()];
        for (const argument of tool ? route.params.map((param) => argumentIn(mapping, param.name)) : []) {
          if (argument === undefined || offered.includes(argument)) continue;
          const received = offered.join(", ") || "no arguments";
          yield { tool: name, expected: `an argument ${argument} on ${name}`, received, fact: `no ${argument}` };
        }
      }
    }),
  must("tool.name", OTHER)
    .orElse("A tool's name is one that model APIs refuse, which fails every request of the agent.")
    .where(onEachListing("names"), function* (listing) {
      for (const { name } of listing.tools.filter((tool) => !PORTABLE_NAME.test(tool.name))) {
        // MCP only recommends a form, and most agents rewrite a name. One that was made from a route has to be usable.
        const level =
          MCP_NAME.test(name) || !offersIn(listing).some((offer) => offer.name === name) ? "should" : "must";
        yield { level, tool: name, expected: "1 to 64 of A-Z a-z 0-9 _ -", received: showWhole(name) };
      }
    }),
  must("tool.distinct", { rank: "repeat" })
    .orElse("Two tools have one name, so a call may run the wrong one.")
    .where(onEachListing("names"), ({ tools }) =>
      [...groupBy(tools, ({ name }) => name)].flatMap(([tool, { length }]) =>
        length > 1 ? { tool, expected: `one ${tool}`, received: `${length}` } : [],
      ),
    ),
  must("tool.schema", OTHER)
    .orElse("A tool's schema is not a valid JSON Schema of an object, so clients drop the tool or the server.")
    .where(onEachListing("schemas"), function* ({ tools, isStateless }) {
      for (const { name, inputSchema, outputSchema } of tools) {
        const schemas = outputSchema === undefined ? { inputSchema } : { inputSchema, outputSchema };
        for (const [key, schema] of Object.entries(schemas)) {
          // Since 2026-07-28 a result may be any JSON value.
          const isNoObject = isRecord(schema) && schema.type !== "object" && !(isStateless && key === "outputSchema");
          const flaw = isNoObject ? 'its type is not "object"' : compileSchema(schema);
          if (typeof flaw === "string") yield { tool: name, expected: `a valid ${key} on ${name}`, received: flaw };
        }
      }
    })
    .where(onEachResult, ({ expect, listed: { outputSchema } = {} }) => {
      const flaw = expect.result?.conforms && compileSchema(outputSchema);
      const received = outputSchema === undefined ? "none" : `${flaw}`;
      return typeof flaw === "string" && { expected: "a valid outputSchema", received };
    }),
  should("tool.type", OTHER)
    .orElse("A parameter has no type, so models guess one and some clients send its value as text or drop the tool.")
    .where(onEachListing("types"), ({ tools }) =>
      tools.flatMap(({ name, inputSchema }) =>
        untypedProperties(inputSchema).map((path) => ({
          tool: name,
          expected: `a type for ${name}.${path}`,
          received: "none",
          fact: `no type for ${path}`,
        })),
      ),
    ),
  should("tool.read-hint", OTHER)
    .orElse("No read has readOnlyHint, so agents ask before each one, or refuse it in a read-only mode.")
    .where(onEachListing("hints"), ({ tools }) => {
      // Some libraries write false for every tool, so the name has to say what a read is.
      const read = tools.find(({ name, description }) => seemsToRead({ name, description }));
      const isHinted = tools.some((tool) => hintOf(tool) === "read");
      return read && !isHinted
        ? [{ expected: `readOnlyHint: true on reads such as ${read.name}`, received: "no tool has it" }]
        : [];
    }),
  should("tool.structure-as-text", OTHER)
    .orElse("A list or an object is refused when it comes as JSON text, which is how some agents send it.")
    .where(onEachResult, ({ step, wasRefused, tool }, { calls }) => {
      // Only a value that it takes as a structure shows that the text is what it refuses.
      const isControl = (other: StepCall): boolean =>
        other.tool === tool && other.own.length > 0 && !other.step.asText && sameJson(other.step.args, step.args);
      const isRefused = step.asText && wasRefused && calls.some(isControl);
      return isRefused && { expected: "a request, as for the structure itself", received: "an error, and no request" };
    }),
  should("tool.default", OTHER)
    .orElse("An advertised default does not fit its own type, so a client that sends it may be refused.")
    .where(onEachListing("defaults"), function* ({ tools }) {
      for (const tool of tools) {
        for (const [argument, schema] of argumentSchemas(tool)) {
          const breach = "default" in schema && schemaBreach(schema, schema.default);
          const received = showWhole(schema.default);
          const expected = `the default of ${tool.name}.${argument} ${breach}`;
          if (breach) yield { tool: tool.name, expected, received, fact: `${argument}: ${received}` };
        }
      }
    }),
  should("tool.description", OTHER)
    .orElse("A description is missing, so the model has to guess.")
    .where(onEachListing("descriptions"), function* (listing) {
      const isBlank = (text: unknown): boolean => typeof text !== "string" || text.trim() === "";
      const offers = offersIn(listing);
      const undescribed = offers.filter(({ route, mapping }) => !route.description && !mapping.examples);
      for (const { name, description } of listing.tools) {
        if (!isBlank(description) || undescribed.some((offer) => offer.name === name)) continue;
        const harm = "A tool has no description, so the model has to guess what it does.";
        yield { harm, tool: name, expected: `text on ${name}`, received: showWhole(description) };
      }
      for (const { route, name, tool, mapping } of offers) {
        const offered = argumentSchemas(tool);
        for (const { name: param, description } of route.params) {
          const schema = offered.get(argumentIn(mapping, param) ?? "");
          if (!description || !schema || !isBlank(schema.description)) continue;
          if (String(tool?.description).includes(description)) continue;
          const harm = "The plugin's parameter descriptions are lost, so the model has to guess what to pass.";
          yield { harm, tool: name, expected: `${name}.${param}: ${show(description)}`, received: "no description" };
        }
      }
    })
    .where(onEachListing("descriptions"), (listing) =>
      offersIn(listing).flatMap((offer) => cutDescriptions(offer, listing.observed.target)),
    ),
  must("tool.dry-run", { rank: "repeat" })
    .orElse("A dry run is offered where the plugin ignores it, so the trial makes the change.")
    .where(onEachListing("dry-run"), (listing) => {
      const { name: flag = "" } = listing.observed.backend.trialFlag ?? {};
      const ignoresIt = ({ honours_dry_run, effect, params }: Operation): boolean =>
        honours_dry_run === false && effect !== "read" && !params.some(({ name }) => name === flag);
      // A finding shows its first tool, and names only a few more.
      return offersIn(listing)
        .filter(({ route, tool }) => ignoresIt(route) && argumentSchemas(tool).has(flag))
        .sort((a, b) => byHarm(a.route.effect, b.route.effect))
        .map(({ name }) => ({ tool: name, expected: `no ${flag} on ${name}`, received: "it is offered" }));
    }),
  should("tool.provider", OTHER)
    .orElse("A model API refuses a tool's definition, unless the agent rewrites it.")
    .where(onEachListing("providers"), ({ tools }) => refusedByProviders(tools)),
  must("tool.prefix", { rank: "repeat" })
    .orElse("The tools do not have the configured prefix, so a call may go to another binary's server.")
    .where(onEachListing(), ({ tools, expectation: { prefix } }) => {
      const received = prefix !== undefined && tools.length > 0 ? toolPrefix(tools).slice(0, -1) : prefix;
      return received === prefix ? [] : [{ expected: show(prefix), received: showWhole(received) }];
    }),
  should("catalog.size", OTHER)
    .orElse("The server lists more tools than a model API takes, so some agents refuse every prompt.")
    .where(onEachListing("size"), ({ tools }) => overTheCap(tools)),
  must("catalog.capability", OTHER)
    .orElse("The server does not declare that it has tools, so clients never ask for them.")
    .where(onEachListing("capability"), ({ observed }) => {
      const declared = capabilitiesOf(observed.log);
      const hasTools = isRecord(valueAt(declared, "tools"));
      return hasTools ? [] : [{ expected: "capabilities with tools", received: showWhole(declared) }];
    })
    .where(onEachStep, ({ step }, { events, log }) => {
      const declared = step.until === "list-changed" && announcementsIn(events)[0] && capabilitiesOf(log);
      if (!declared || valueAt(declared, "tools.listChanged") === true) return undefined;
      const harm = "The server changes its tools and does not declare that it may, so clients ignore the notice.";
      return { harm, expected: "tools with listChanged: true", received: showWhole(valueAt(declared, "tools")) };
    }),
  must("catalog.agrees", { ...OTHER, follows: ["tool.listed"] })
    .orElse("The server's accounts of what it offers disagree, so a client that trusts one is misled.")
    .where(onEachListing(), ({ tools, expectation, observed }) => disagreementsOfList(observed, expectation, tools))
    .where(onEachResult, disagreementsOfResult),
];

/** With a `rule`, only on the answers to `tools/list` of which a case asks for that one. */
function onEachListing(rule?: CatalogRule) {
  return (find: (listing: Listing) => Iterable<Sighting>) =>
    onEachStep(({ step, calls }, observed) => {
      const { tools = [], asked, answer } = calls.at(-1) ?? {};
      const expectation = step.expect?.tools;
      // A server that means "no more" by an empty cursor may refuse it, and has listed its tools all the same.
      const hasList = asked && answer && (tools.length > 0 || !answer.message.error);
      if (!expectation || !hasList || (rule && !expectation.rules?.includes(rule))) return undefined;
      const listing = { tools, expectation, observed, isStateless: isStateless(asked.message) };
      return [...find(listing)].map((each) => ({ ...each, events: [answer] }));
    });
}

/** Each route in the first backend's schema that has a mapping, with the name that its tool should have, and the tool. */
function offersIn({ tools, observed: { target, servedBy } }: Listing) {
  const [served = []] = servedBy.values();
  const byPath = groupBy(mappingsOn(target, served), ({ route = "" }) => route);
  return served.flatMap((route) =>
    (byPath.get(route.path) ?? []).map((mapping) => {
      const name = mapping.isDerived ? toolForRoute(target, route, tools) : mapping.tool;
      return { route, name, mapping, tool: tools.find((tool) => tool.name === name) };
    }),
  );
}

function namesOf(toolsOrRoutes: string[], { tools, observed: { target, routes } }: Listing): string[] {
  const routeAt = (path: string) => routes.find((route) => route.path === path) ?? { path };
  return toolsOrRoutes.map((name) => (name.startsWith("/") ? toolForRoute(target, routeAt(name), tools) : name));
}

function missing(tool: string): Sighting {
  return { tool, expected: `a tool named ${tool}`, received: "none" };
}
