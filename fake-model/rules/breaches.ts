import type { ModelApiName, RuleBreach } from "../../cases/format/model-transcript.ts";
import { HISTORY_HOLDS } from "./history-tests.ts";
import { API_TITLES, PROVIDER_RULES } from "./provider-rules.ts";
import { fullName, type ModelRequest } from "./request.ts";
import { toolsFailing } from "./tool-tests.ts";

/** The rules that a request breaks, each once. */
export function findBreaches(api: ModelApiName, request: ModelRequest, { enforceCaps = false } = {}): RuleBreach[] {
  return PROVIDER_RULES.filter(({ apis }) => apis.includes(api)).flatMap(({ id, force, wants, test }): RuleBreach[] => {
    const breach = { rule: id, refused: force === "refuse" || (force === "cap" && enforceCaps) };
    const message = `${API_TITLES[api]} wants ${wants}`;
    if ("history" in test) {
      return HISTORY_HOLDS[test.history](request) ? [] : [{ ...breach, about: "history", message, tools: [] }];
    }
    const tools = toolsFailing(test, request.tools).map(fullName);
    if (tools.length === 0) return [];
    return "maxTools" in test
      ? [{ ...breach, about: "tools", message: `${message}, and got ${request.tools.length}`, tools: [] }]
      : [{ ...breach, about: "tools", message, tools }];
  });
}
