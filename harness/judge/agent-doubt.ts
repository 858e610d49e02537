import type { AgentReport } from "../../cases/format/agent-report.ts";
import { onlyLooks } from "../../cases/format/case-parts.ts";
import { eventsOf } from "../../cases/format/log.ts";
import { MAIN_CONVERSATION, type RuleBreach } from "../../cases/format/model-transcript.ts";
import { type CaseContext, exchangesIn } from "./context.ts";
import { lastWords } from "./last-words.ts";

/** A model API's refusal of the tools on offer. A real one ends the run just so, which makes the log a fair one. */
export function refusalOfTools({ model }: AgentReport): RuleBreach | undefined {
  return model.filter((event) => event.kind === "breach").find(({ refused, about }) => refused && about === "tools");
}

/**
 * Why the call log of this run cannot be trusted to show what the agent does, if it cannot.
 * This is the only say that an agent's output and the model's transcript have in a verdict.
 */
export function doubtAboutRun(context: CaseContext, report: AgentReport): string | undefined {
  const { agent, end, model } = report;
  if (end.how === "not-started") return `${agent} was not started: ${lastWords(end.reason).join(" | ")}`;
  if (end.how === "stopped") return `${agent} was stopped: ${end.reason}`;
  const ending = `${end.signal ? `was killed by ${end.signal}` : `exited with status ${end.code}`}${causeOfExit(report)}`;

  const { events } = context.timeline;
  if (!exchangesIn(context, events, "tools/list").some(({ response }) => response?.message.result !== undefined)) {
    const [exit] = eventsOf(events, "exit").filter(({ expected }) => !expected);
    if (!exit) return `${agent} never loaded the server, and ${ending}`;
    return `${agent} never loaded the server, which ended with ${exit.error ?? exit.signal ?? `status ${exit.code}`}`;
  }
  if (refusalOfTools(report)) return undefined;

  for (const event of model) {
    if (event.kind === "unexpected" || (event.kind === "breach" && event.refused)) {
      return `the model could not follow its script with ${agent}: ${event.message}`;
    }
  }
  if (!model.some((event) => event.kind === "finished" && event.conversation === MAIN_CONVERSATION)) {
    return `${agent} did not finish the script, and ${ending}`;
  }
  if (end.code !== 0) return `${agent} ${ending}`;
  if (onlyLooks(context.testCase)) {
    const hasTools = exchangesIn(context, events, "tools/list").some(({ tools }) => tools.length > 0);
    return hasTools ? undefined : `the server listed no tool, so nothing shows what ${agent} would offer`;
  }
  const isEmpty = exchangesIn(context, events, "tools/call").length === 0;
  return isEmpty
    ? `no call from ${agent} reached the server: it listed the tools too late, or dropped them`
    : undefined;
}

function causeOfExit({ end, stderr, stdout }: AgentReport): string {
  const said = lastWords(stderr.trim() || stdout.trim()).join(" | ");
  return end.how === "exited" && end.code !== 0 && said ? ` (${said})` : "";
}
