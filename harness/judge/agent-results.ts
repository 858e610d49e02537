import { keptPiece, NOT_SHOWN } from "../../cases/format/model-script.ts";
import type { Pairing } from "./agent-pairing.ts";
import { judgeCall } from "./call.ts";
import type { CaseContext } from "./context.ts";
import type { Exchange } from "./exchanges.ts";
import { type Observation, show, showWhole } from "./finding.ts";
import { everythingIn, readToolResult } from "./tool-result.ts";

/** With no plugin to show that a call worked, its result has to: it is no error, and holds what the script keeps. */
export function* judgeByResult(
  context: CaseContext,
  { call, meant }: Pairing,
  exchange: Exchange,
): Generator<Observation> {
  const { request, response } = exchange;
  if (!response || call.force) return;
  yield* judgeCall(context, { call: call.call, expect: { result: { flagged: false } } }, exchange, []);
  const result = readToolResult(response.message);
  const { text, flagged } = result;
  for (const pattern of flagged ? [] : Object.values(call.keep ?? {})) {
    if (keptPiece(pattern, everythingIn(result)) !== NOT_SHOWN) continue;
    const expected = `text that matches ${show(pattern)}`;
    yield {
      check: "result.content",
      tool: meant.name,
      expected,
      received: showWhole(text),
      events: [request, response],
    };
  }
}
