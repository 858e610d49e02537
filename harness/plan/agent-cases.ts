import { AGENT_TRANSPORTS, AGENTS, type AgentName } from "../../cases/format/agent-setup.ts";
import type { Case } from "../../cases/format/case.ts";
import type { Target } from "../../cases/format/target.ts";
import type { Transport } from "../../cases/format/vocabulary.ts";
import { leastCalls, type Offer } from "./each-tool.ts";
import type { Variant } from "./subject.ts";

/** Has a server load every tool at its start, since many agents never list them a second time. */
const EAGER = "eager-groups";

/** A scripted case for each agent and transport, as `SUITE/AGENT/TRANSPORT/NAME`. With none chosen, for all. */
export function agentVariants(
  written: Case,
  chosen: { agents: AgentName[]; transports: Transport[] },
  target: Target,
): Variant[] {
  const isAmong = <Item>(item: Item, items: readonly Item[] = []) => items.length === 0 || items.includes(item);
  const [suite, ...name] = written.id.split("/");
  const { needs = [], ready = "loaded" } = written;
  const eager = ready === "loaded" && target.features?.[EAGER] ? { needs: [EAGER, ...needs] } : {};
  return AGENTS.filter((agent) => isAmong(agent, chosen.agents) && agent === (written.agent?.name ?? agent)).flatMap(
    (agent) =>
      AGENT_TRANSPORTS.filter(
        (each) => isAmong<Transport>(each, chosen.transports) && isAmong<Transport>(each, written.transports),
      ).map((transport) => ({
        transport,
        testCase: {
          ...written,
          ...eager,
          id: [suite, agent, transport, ...name].join("/"),
          agent: { ...written.agent, name: agent },
        },
      })),
  );
}

/** One turn that calls the tool of every route, with the arguments that it requires. */
export function everyToolCase(offer: Offer): Case[] {
  const parallel = leastCalls(offer).map(({ call: { call = "", args = {} } }) => ({ call, args }));
  const title = "Every tool of the full catalog can be called";
  return parallel.length > 0 ? [{ id: "agents/every-tool", title, steps: [{ script: [{ parallel }] }] }] : [];
}
