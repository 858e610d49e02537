import type { Case } from "./case.ts";

/** What a case with a script, or with an agent, cannot also have. */
export function* agentMistakesIn({ agent, steps, expect, shared, transports }: Case): Generator<string> {
  const [{ script, within: _, ...others } = {}] = steps;
  if (!steps.some((step) => step.script)) {
    if (agent) yield '"agent" needs a script to play. Give the case one "script" step';
    return;
  }
  if (!script || steps.length > 1) yield "an agent plays the whole case, so its script must be the only step";
  for (const key of Object.keys(others))
    yield `"${key}" does not belong to a "script" step. Move it to the case or a call`;
  if (shared) yield 'an agent starts its own server, so the case cannot be "shared"';
  if (transports?.includes("sse")) yield "agents run on stdio and http. Remove sse";
  if (expect?.listChanged !== undefined) yield '"listChanged" is not judged for an agent. Remove it';
  if (expect?.never || expect?.requests?.some(({ times }) => times === 0)) {
    yield "a call that an agent did not make proves nothing without a control run. Expect only calls that arrive";
  }
}
