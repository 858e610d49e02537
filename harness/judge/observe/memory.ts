// Tells whether a read that sent no request was answered from the server's memory, and whether that was right.

import { sameJson } from "../../../cases/format/io/json.ts";
import type { Step } from "../../../cases/format/step.ts";
import type { Mapping } from "../../../cases/format/tool-map.ts";
import { hasFailed, type ObservedCall, type ObservedLog, type Request, requestsIn } from "./calls.ts";
import { carries, reportsFailure, type ToolResult, withoutMoments } from "./result.ts";
import { type Backends, forwardingMismatches } from "./values.ts";

/** How long a caller will wait does not change the answer. */
const TIMEOUT = /timeout/i;

export interface Memory {
  /** The earlier request whose answer the call repeats. */
  request: Request;
  /** Why that answer no longer holds, and the request that outdated it. */
  flaw?: { fact: string; change?: Request };
  /** The step has set up something that only a request would have met. */
  missesStep: boolean;
}

interface Unsent extends ObservedCall {
  step: Step;
  hasToArrive: boolean;
  mapping: Mapping | undefined;
  listed: ObservedCall["tools"][number] | undefined;
}

/** The same process must have sent just the request that this call stands for, and have answered alike. */
export function memoryOf(setting: Backends & { log: ObservedLog }, call: Unsent): Memory | undefined {
  const { step, mapping, asked, answer, result } = call;
  const effectOf = (route: string | undefined) => setting.routes.find(({ path }) => path === route);
  if (!answer || !result || !mapping || effectOf(step.route)?.effect !== "read") return undefined;
  // Where the request does not show every argument, only the same call is known to ask the same.
  const isOpaque = mapping.computes !== undefined;
  const request = [...setting.log.calls.values()]
    .filter((other) => other.asked.process === asked.process && other.asked !== asked)
    .filter((other) => !isOpaque || (other.tool === call.tool && sameJson(question(other), question(call))))
    .flatMap((other) =>
      other.requests.filter(
        (each) =>
          each.route === step.route &&
          each.seq < answer.seq &&
          each.violations.length === 0 &&
          forwardingMismatches(setting, call, each).every(({ param }) => TIMEOUT.test(param.name)) &&
          repeats(result, other, each),
      ),
    )
    .at(-1);
  if (!request) return undefined;

  const since = setting.log.events.filter(({ seq }) => seq > request.seq && seq < asked.seq);
  const change = requestsIn(since).find((each) => {
    const { effect = "read", effect_unsure } = effectOf(each.route) ?? {};
    const isOver = Number(each.outcome?.seq) < asked.seq;
    return effect !== "read" && !effect_unsure && each.backend === request.backend && isOver && !wasDeclined(each);
  });
  // A server that sends nothing cannot know that its plugin has gone.
  const hasRestarted = since.some(({ kind }) => kind === "backend");
  const isElsewhere = step.expect?.requests?.some(
    ({ route, times, backend = request.backend }) => route === step.route && times !== 0 && backend !== request.backend,
  );
  const missesStep = hasRestarted || (step.replies ?? []).some((reply) => !sameJson(reply, {}));
  const memory = { request, missesStep };
  // A server may have the same words for a plugin that is down, or for a call that it rightly refuses.
  const mayFailAnew = hasRestarted || !call.hasToArrive;
  if (isFailure(request)) return mayFailAnew ? undefined : { ...memory, flaw: { fact: "an earlier failure" } };
  if (change) return { ...memory, flaw: { fact: "the answer from before a change", change } };
  return isElsewhere && !hasRestarted ? { ...memory, flaw: { fact: "the answer of another instance" } } : memory;
}

function question({ args }: ObservedCall): [string, unknown][] {
  return Object.entries(args).filter(([name]) => !TIMEOUT.test(name));
}

function repeats(result: ToolResult, earlier: ObservedCall, request: Request): boolean {
  if (earlier.result && withoutMoments(earlier.result.text) === withoutMoments(result.text)) return true;
  const reply = request.outcome?.kind === "reply" && !isFailure(request) ? request.outcome.text.trim() : "";
  return reply !== "" && !result.flagged && carries(result, reply);
}

function isFailure(request: Request): boolean {
  return request.outcome?.kind !== "reply" || hasFailed(request) || reportsFailure(request.outcome.text);
}

/** After any other failure, the change may have been made. */
function wasDeclined({ outcome }: Request): boolean {
  if (outcome?.kind !== "reply" || outcome.fault !== undefined || Number(outcome.status) >= 500) return false;
  return Number(outcome.status) >= 400 || reportsFailure(outcome.text);
}
