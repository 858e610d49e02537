import { estimateTokenCount } from "tokenx";
import { MODEL_APIS, type RuleBreach } from "../../../cases/format/model-transcript.ts";
import type { ListedTool } from "../../../cases/format/tool-map.ts";
import { findBreaches } from "../../../fake-model/rules/breaches.ts";
import { PROVIDER_RULES } from "../../../fake-model/rules/provider-rules.ts";
import type { CaseResult } from "../../../reports/results.ts";
import type { ObservedCase } from "../observe/case.ts";
import type { Sighting } from "./check.ts";

/** The longest that an agent puts before the name of a tool of the server `ghidra`. */
const AGENT_PREFIX = "mcp__ghidra__";

const testOf = ({ rule }: RuleBreach) => PROVIDER_RULES.find(({ id }) => id === rule)?.test ?? {};

/** What each API would say if an agent passed the tools on as they are. A rule that two APIs share comes once. */
function breachesOf(listed: ListedTool[]): RuleBreach[] {
  const tools = listed.map(({ name, description, inputSchema }) => ({
    name: AGENT_PREFIX + name,
    description: typeof description === "string" ? description : undefined,
    schema: inputSchema,
  }));
  const all = MODEL_APIS.flatMap((api) => findBreaches(api, { model: "", stream: false, tools, history: [] }));
  return [...new Map(all.map((breach) => [breach.rule, breach])).values()];
}

/** MCP allows what these rules forbid, and many agents rewrite a name or a schema to fit. So they only warn. */
export function refusedByProviders(tools: ListedTool[]): Sighting[] {
  return breachesOf(tools).flatMap((breach) => {
    const isName = "namePattern" in testOf(breach) || "maxNameLength" in testOf(breach);
    const harm = `${breach.message}${isName ? ", with the agent's prefix" : ""}. An agent that passes it on unchanged has its whole request refused.`;
    const expected = `the rule ${breach.rule}`;
    return breach.tools.map((name) => ({ harm, tool: name.slice(AGENT_PREFIX.length), expected, received: name }));
  });
}

export function overTheCap(tools: ListedTool[]): Sighting[] {
  const caps = breachesOf(tools)
    .map(testOf)
    .flatMap((test) => ("maxTools" in test ? Number(test.maxTools) : []));
  const expected = `at most ${Math.min(...caps)} tools, less the agent's own, or a way to load them in groups`;
  // A count would make a baseline stale with each new tool.
  return caps.length > 0 ? [{ expected, received: "more" }] : [];
}

/** What the definitions add to every request of an agent that sends them all. */
export function costOfCatalog({ steps }: ObservedCase): Pick<CaseResult, "cost"> {
  const tools = steps.find(({ step }) => step.expect?.tools?.rules?.includes("providers"))?.calls.at(-1)?.tools;
  if (!tools) return {};
  const sent = JSON.stringify(tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })));
  const cost = {
    tools: tools.length,
    bytes: new TextEncoder().encode(sent).length,
    tokens: estimateTokenCount(sent),
    overCaps: breachesOf(tools).flatMap((breach) => ("maxTools" in testOf(breach) ? breach.message : [])),
  };
  return { cost };
}
