import { servedRoutes } from "../../../cases/format/contract.ts";
import { sameJson } from "../../../cases/format/io/json.ts";
import { toolAnswer } from "../answers.ts";
import { schemaText } from "../discovery.ts";
import { embedded, recordedExchanges, startFake } from "../plugin.testkit.ts";
import { RECORDED_RULES } from "../rules/servers.ts";

/** What a real headless Ghidra answered, with the fixture open, to some reads and then to the round-trip suite. */
export const roundTrip = () => recordedExchanges(new URL("../probes/replies-round-trip.jsonl", import.meta.url));

const effectOf = (path) => embedded.routes.find((route) => route.path === path)?.effect;
const changes = ({ path, query }) => effectOf(path) !== "read" && query.dry_run !== "true";

/**
 * A plugin that replays a recording in order. Only a write that arrives moves it on, so a read-back of a write that
 * never came gets the reply from before it. `intercept` may answer a request in the recording's place.
 */
export async function startReplay(exchanges, intercept = () => undefined) {
  let position = 0;
  const answer = (request) => {
    const isIt = (each) =>
      each.path === request.path && sameJson([each.query, each.body], [request.query, request.body]);
    const ahead = exchanges.findIndex((each, index) => index >= position && isIt(each));
    const nextWrite = exchanges.findIndex((each, index) => index >= position && changes(each));
    if (changes(request) && ahead >= 0) position = ahead + 1;
    const isDue = ahead >= 0 && (changes(request) || nextWrite < 0 || ahead < nextWrite);
    const past = exchanges.slice(0, position).findLast(isIt);
    return (isDue ? exchanges[ahead] : past)?.response ?? '{"error":"The recording has no such request."}';
  };
  const schema = schemaText(servedRoutes(embedded.routes, "headless"), []);
  const fake = await startFake({
    profile: "headless",
    lenient: true,
    async forward({ target, body }) {
      const { pathname: path, searchParams } = new URL(target, "http://localhost");
      const request = { path, query: Object.fromEntries(searchParams), body: body ? JSON.parse(body) : null };
      const own = intercept(request);
      return toolAnswer(
        RECORDED_RULES.headless,
        "live",
        path === "/mcp/schema" ? schema : own ? JSON.stringify(own) : answer(request),
      );
    },
  });
  const requests = () => fake.ofKind("request");
  return { url: fake.plugin.url, requests, writes: () => requests().filter(({ effect }) => effect !== "read") };
}
