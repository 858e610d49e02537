import { type Static, Type } from "@sinclair/typebox";
import { StepExpectationSchema } from "./expectation.ts";
import { MOST_PAGES } from "./limits.ts";
import { ModelScript } from "./model-script.ts";
import { ScriptedReplySchema } from "./reply.ts";
import { closed, oneOf, RoutePath, Values } from "./schema-parts.ts";
import { INSPECTED, LEVELS, TRANSPORTS } from "./vocabulary.ts";

const { Optional } = Type;

const HttpRequestSchema = closed({
  method: Optional(Type.String({ pattern: "^[A-Z]+$", description: "Default: POST." })),
  headers: Optional(Type.Record(Type.String(), Type.String())),
  send: Optional(oneOf(["initialize", "ping"], { description: "The JSON-RPC request in the body." })),
  session: Optional(
    Type.Union([Type.Boolean(), Type.Literal("required")], {
      description: "Send the session id of the step's client. `required` skips the case on a server that gives none.",
    }),
  ),
  optional: Optional(Type.Literal(true, { description: "A 405 says that it is not offered, and skips the case." })),
  json: Optional(Type.Unknown({ description: "The body, as JSON." })),
  text: Optional(Type.String({ description: "The body, as it is written." })),
  query: Optional(Type.String({ description: "The URL's query." })),
  token: Optional(oneOf(["none", "wrong"], { description: "Default: the server's bearer token, if it has one." })),
  upgrade: Optional(Type.Literal(true, { description: "Ask for a WebSocket, and close it again." })),
});

const RequirementSchema = closed(
  {
    at: Type.String({ description: "The path of a value that the result has to have." }),
    holds: Optional(Type.Unknown({ description: "What that value has to hold at least." })),
    orSkip: Type.String({ minLength: 1, description: "The reason for the skip." }),
  },
  { description: "What the rest of the case builds on. Without it, the case ends here and is skipped." },
);

const PagingSchema = closed(
  {
    items: Type.String({ description: "The path of a page's list in the result." }),
    next: Type.String({ description: "The path of the cursor in the result. Null or absent on the last page." }),
    into: Type.String({ description: "The path of the cursor in the arguments." }),
    most: Optional(Type.Integer({ minimum: 2, maximum: MOST_PAGES, description: "Stop after so many pages." })),
  },
  { description: "Repeat the call for each page. No item may come twice." },
);

const actions = {
  call: Optional(Type.String({ minLength: 1, description: "A tool's name, or a route or method for it to run." })),
  rpc: Optional(Type.String({ description: "Send this JSON-RPC method, such as ping or tools/list." })),
  http: Optional(HttpRequestSchema),
  send: Optional(Type.Unknown({ description: "A WebSocket frame: text as it is written, anything else as JSON." })),
  notified: Optional(Type.String({ description: "Wait until the connection has had this notification." })),
  await: Optional(Type.String({ description: "Wait for the result of this background call." })),
  cancel: Optional(Type.String({ description: "Cancel this background call." })),
  until: Optional(oneOf(["request", "hangup", "list-changed", "exit"], { description: "Wait for this event." })),
  release: Optional(Type.String({ description: "Send the replies that are held under this name." })),
  start: Optional(Type.String({ description: "Start this backend." })),
  stop: Optional(Type.String({ description: "Stop this backend." })),
  script: Optional(ModelScript),
  inspect: Optional(oneOf(INSPECTED, { description: "The binary must be unchanged, and of the others none left." })),
  close: Optional(oneOf(["stdin", "connection"])),
};
const actionNames = Object.keys(actions);

export const StepSchema = closed(
  {
    ...actions,
    args: Optional(Values("The tool's arguments, or the method's params.")),
    defaults: Optional(Type.Literal(true, { description: "Also pass every default that the tool advertises." })),
    extract: Optional(
      Type.Record(Type.String(), Type.String({ minLength: 1 }), {
        description: "Names for values of the result, each with its path, such as items.0.id. Later steps use them.",
      }),
    ),
    requires: Optional(RequirementSchema),
    pages: Optional(PagingSchema),
    background: Optional(Type.String({ description: "Go on without waiting, and give the call this name." })),
    replies: Optional(Type.Array(ScriptedReplySchema, { description: "The backend's replies on the call's route." })),
    route: Optional(RoutePath),
    count: Optional(Type.Integer({ minimum: 1, description: "For `until`: how many in the case so far." })),
    client: Optional(Type.String({ description: "Another MCP session, on an HTTP transport." })),
    over: Optional(oneOf(TRANSPORTS, { description: "Take the step on a connection of this other transport." })),
    within: Optional(Type.Number({ exclusiveMinimum: 0, maximum: 3600, description: "The deadline, in seconds." })),
    sdk: Optional(
      Type.Literal(true, { description: "The official SDK's client takes the step, and has to accept the answers." }),
    ),
    level: Optional(oneOf(LEVELS, { description: "`should` turns this step's unmet expectations into warnings." })),
    expect: Optional(StepExpectationSchema),
  },
  {
    oneOf: actionNames.map((action) => ({ required: [action] })),
    errorText: `must have exactly one of: ${actionNames.join(", ")}`,
  },
);

export type Step = Static<typeof StepSchema>;
export type Paging = Static<typeof PagingSchema>;
export type HttpRequest = Static<typeof HttpRequestSchema>;

const TRAFFIC = ["requests", "never", "order"];
const ON_CONNECTION = ["client", "over", "within"];

/** The keys and the expectations that mean something in a step, given its action. */
export function usageOf(step: Step): { action: string; keys: string[]; expectations: string[] } {
  const action = actionNames.find((name) => name in step) ?? "";
  const usage = (keys: string[], expectations: string[] = []) => ({
    action,
    keys: [action, "level", ...keys],
    expectations: [...TRAFFIC, ...expectations],
  });
  if (step.call !== undefined) {
    const keys = ["args", "defaults", "extract", "requires", "pages", "background", "replies", "route"];
    if (step.pages === undefined && step.background === undefined && !(step.extract ?? step.requires)) keys.push("sdk");
    return usage([...keys, ...ON_CONNECTION], ["forwarded", "orRefused", "result", "pages"]);
  }
  if (step.rpc === "tools/list") return usage(["sdk", ...ON_CONNECTION], ["tools", "reply"]);
  if (step.rpc !== undefined) return usage(["args", "extract", "requires", ...ON_CONNECTION], ["reply"]);
  if (step.http)
    return usage(ON_CONNECTION, (step.http.json ?? step.http.text) === undefined ? ["http"] : ["http", "reply"]);
  if (action === "send" || action === "notified") return usage(ON_CONNECTION, ["reply"]);
  if (step.until === "request" || step.until === "hangup") return usage(["route", "count", "within"]);
  if (step.until === "list-changed") return usage(["count", ...ON_CONNECTION]);
  if (step.close === "connection") return usage(["client", "over"]);
  return usage(["until", "await", "inspect", "script"].includes(action) ? ["within"] : []);
}
