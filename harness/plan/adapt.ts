// Puts a built-in case into the terms of the backend that it is played on.

import type { Case } from "../../cases/format/case.ts";
import type { ScriptedReply } from "../../cases/format/reply.ts";
import type { Step } from "../../cases/format/step.ts";
import { hasBackend } from "../../cases/format/target.ts";
import type { Subject, Variant } from "./subject.ts";

const MOST_TRIES = 5;

export function adapted(testCase: Case, writtenFor: Variant["writtenFor"], subject: Subject): Case {
  const { target, backend, contract } = subject;
  const hasHeaders = backend.abilities(contract).includes("headers");
  const steps = testCase.steps.map((step) => {
    if (!step.replies) return step;
    const example = contract.recordings.find(({ path }) => path === (step.route ?? step.call));
    const own = step.replies.map((reply) => backend.inOwnShape?.(reply, example) ?? reply);
    return { ...step, replies: hasHeaders ? own : own.map(withoutAdvice) };
  });
  const isLaunched = writtenFor === "any" && hasBackend(target) && !backend.runsApart;
  return isLaunched ? onLaunchedBackend({ ...testCase, steps }, subject) : { ...testCase, steps };
}

/** A failure is still one without its Retry-After. Any other header is what its case is about. */
function withoutAdvice(reply: ScriptedReply): ScriptedReply {
  const { headers = {}, ...bare } = reply;
  return (reply.status ?? 200) >= 400 && Object.keys(headers).every((name) => name === "Retry-After") ? bare : reply;
}

/** A fault ends a backend that the server has launched. The server need not launch another until it connects again. */
function onLaunchedBackend({ watch, ...testCase }: Case, { target, backend: { closedBy }, routes }: Subject): Case {
  const relaunch: Step[] = [...(closedBy ? [{ call: closedBy }] : []), ...(target.connect ?? [])];
  const kills = ({ replies = [] }: Step): boolean => replies.some(({ fault }) => fault);
  const steps = testCase.steps.flatMap((step): Step | Step[] => {
    if (!kills(step) || step.background !== undefined) return step;
    // A read that died with its backend may be sent to a new one.
    const route = routes.find(({ path, effect }) => path === step.call && effect === "read")?.path;
    const { forwarded, ...rest } = step.expect ?? {};
    const expect = route && forwarded ? { ...rest, requests: [{ route, atMost: MOST_TRIES }] } : step.expect;
    return [{ ...step, expect }, ...relaunch];
  });
  const pending = steps.flatMap((step) => (kills(step) && step.background ? { await: step.background } : []));
  // To watch takes seconds, and a late read does no harm.
  const watches = watch !== undefined && routes.some(({ effect }) => effect !== "read");
  return {
    ...testCase,
    ...(watches && { watch }),
    steps: [...steps, ...pending, ...(pending.length > 0 ? relaunch : [])],
  };
}
