import { isRecord } from "../../cases/format/io/json.ts";
import { MAX_PAGES } from "../../cases/format/io/limits.ts";
import { SURVEYS, type Surveyed } from "../../cases/format/mcp.ts";
import type { McpClient } from "./client.ts";

/** A server may list a resource for each function of a program. */
const MOST_FETCHED = 10;

/** Lists the resources or the prompts, if the server declares them, and fetches the first. False if an answer did not come. */
export async function survey(client: McpClient, kind: Surveyed, seconds: number): Promise<boolean> {
  const { capabilities } = isRecord(client.greeting) ? client.greeting : {};
  if (!isRecord(capabilities) || !isRecord(capabilities[kind])) return true;
  const { lists, fetch, by } = SURVEYS[kind];
  const items: unknown[] = [];
  for (const method of lists) {
    const cursors = new Set<string>();
    for (let params: object | undefined; cursors.size < MAX_PAGES; ) {
      const response = await client.request(method, params, seconds);
      if (!response) return false;
      const { [kind]: page, nextCursor: cursor } = isRecord(response.result) ? response.result : {};
      if (Array.isArray(page)) items.push(...page.slice(0, MOST_FETCHED));
      if (typeof cursor !== "string" || cursor === "" || cursors.has(cursor)) break;
      cursors.add(cursor);
      params = { cursor };
    }
  }
  for (const item of items.filter(isRecord).slice(0, MOST_FETCHED)) {
    if (typeof item[by] !== "string") continue;
    // A prompt's arguments are text, and this one also reads as a number.
    const given = kind === "prompts" && {
      arguments: Object.fromEntries(requiredArguments(item).map((name) => [name, "1"])),
    };
    if (!(await client.request(fetch, client.withProgress({ [by]: item[by], ...given }), seconds))) return false;
  }
  return true;
}

function requiredArguments({ arguments: all }: Record<string, unknown>): string[] {
  return (Array.isArray(all) ? all : []).flatMap((each) => (isRecord(each) && each.required ? String(each.name) : []));
}
