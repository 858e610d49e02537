import type { HistoryTest } from "./provider-rules.ts";
import { type ModelRequest, type Part, partsOf, type Turn } from "./request.ts";

/** Each run of model turns, with everything that the client sent before the model's next. */
function exchanges(history: Turn[]): { asked: Turn[]; answered: Turn[] }[] {
  let current: { asked: Turn[]; answered: Turn[] } = { asked: [], answered: [] };
  const all = [current];
  for (const turn of history) {
    if (turn.role === "model" && current.answered.length > 0) {
      current = { asked: [], answered: [] };
      all.push(current);
    }
    (turn.role === "model" ? current.asked : current.answered).push(turn);
  }
  return all;
}

function sameIds(calls: { id?: string }[], results: { id?: string }[]): boolean {
  const ids = (parts: { id?: string }[]) => JSON.stringify(parts.map(({ id }) => id).sort());
  return ids(calls) === ids(results);
}

function resultsLead({ history }: ModelRequest): boolean {
  return exchanges(history).every(({ asked, answered }) => {
    const results = partsOf(answered, "result");
    const leading: Part[] = answered.flatMap((turn) => turn.parts).slice(0, results.length);
    return sameIds(partsOf(asked, "call"), results) && leading.every((part) => part.kind === "result");
  });
}

export const HISTORY_HOLDS: Record<HistoryTest, (request: ModelRequest) => boolean> = {
  "results-lead": resultsLead,
  "calls-paired": ({ history }) => sameIds(partsOf(history, "call"), partsOf(history, "result")),
  "results-counted": ({ history }) =>
    exchanges(history).every(
      ({ asked, answered }) => partsOf(asked, "call").length === partsOf(answered.slice(0, 1), "result").length,
    ),
  // Of parallel calls, only the first carries a signature.
  "signature-returned": ({ model, history }) =>
    !/^gemini-[3-9]/.test(model) || history.every((turn) => partsOf([turn], "call")[0]?.signed ?? true),
};
