import { type Static, Type } from "@sinclair/typebox";
import { StepExpectationSchema } from "./expectation.ts";
import { MAX_PAGES } from "./io/limits.ts";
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
  remote: Optional(Type.Literal(true, { description: "Send it to the sandbox's address beyond loopback." })),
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
    most: Optional(Type.Integer({ minimum: 2, maximum: MAX_PAGES, description: "Stop after so many pages." })),
  },
  { description: "Repeat the call for each page. No item may come twice." },
);

const actions = {
  call: Optional(Type.String({ minLength: 1, description: "A tool's name, or a route or method for it to run." })),
  rpc: Optional(Type.String({ description: "Send this JSON-RPC method, such as ping or tools/list." })),
  survey: Optional(
    oneOf(["resources", "prompts"], { description: "If the server declares them, list them and fetch the first ten." }),
  ),
  http: Optional(HttpRequestSchema),
  send: Optional(
    Type.Unknown({
      description: "A WebSocket frame, or lines on stdio: text as it is written, anything else as JSON.",
    }),
  ),
  notified: Optional(Type.String({ description: "Wait until the connection has had this notification." })),
  await: Optional(Type.String({ description: "Wait for the result of this background call." })),
  cancel: Optional(Type.String({ description: "Cancel this background call." })),
  until: Optional(oneOf(["request", "hangup", "list-changed", "exit"], { description: "Wait for this event." })),
  release: Optional(Type.String({ description: "Send the replies that are held under this name." })),
  start: Optional(Type.String({ description: "Start this backend." })),
  stop: Optional(Type.String({ description: "Stop this backend." })),
  script: Optional(ModelScript),
  inspect: Optional(
    oneOf(INSPECTED, {
      description: "The binary must be unchanged, and no process or file left. Listeners are only noted.",
    }),
  ),
  close: Optional(oneOf(["stdin", "connection", "streams"])),
};
type Action = keyof typeof actions;
const actionNames = Object.keys(actions) as Action[];

export const StepSchema = closed(
  {
    ...actions,
    args: Optional(Values("The tool's arguments, or the method's params.")),
    select: Optional(Values("More arguments, which choose the instance and do not travel to it.")),
    connect: Optional(
      Type.Literal(true, { description: "After a `start`, make the target's connect and load calls." }),
    ),
    exact: Optional(
      Type.Array(Type.String(), {
        description: "Integer arguments that are written as text, and are sent as JSON numbers with every digit.",
      }),
    ),
    defaults: Optional(Type.Literal(true, { description: "Also pass every default that the tool advertises." })),
    progress: Optional(Type.Literal(true, { description: "Give the call a progress token." })),
    timed: Optional(
      Type.Literal(true, { description: "Hold its reply until the log has the timeout with which the server waits." }),
    ),
    asText: Optional(
      Type.Literal(true, { description: "Write each list and object among the arguments as JSON text." }),
    ),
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
    omit: Optional(Type.String({ description: "A required parameter of its role, for which no value is made up." })),
    ifDeclared: Optional(
      Type.Literal(true, { description: "Send nothing unless the server declares the method's capability." }),
    ),
    ifOffered: Optional(Type.Literal(true, { description: "Leave the step out if nothing plays its role." })),
    level: Optional(oneOf(LEVELS, { description: "`should` turns this step's unmet expectations into warnings." })),
    either: Optional(
      Type.String({ description: "It is enough if one of the steps with this name meets its expectations." }),
    ),
    tentative: Optional(
      Type.Literal(true, {
        description: "With an OpenAPI contract it only warns. Prefer `level`.",
      }),
    ),
    orSkip: Optional(Type.String({ minLength: 1, description: "If no answer comes in time, skip the case for this." })),
    expect: Optional(StepExpectationSchema),
  },
  {
    oneOf: actionNames.map((action) => ({ required: [action] })),
    errorText: `must have exactly one of: ${actionNames.join(", ")}`,
  },
);

export type Step = Static<typeof StepSchema> & { definedAt?: string };
export type Paging = Static<typeof PagingSchema>;
export type HttpRequest = Static<typeof HttpRequestSchema>;

const TRAFFIC = ["requests", "never", "order"];
const ON_CONNECTION = ["client", "over", "within"];

/** A step whose action is known. */
type StepOf<Name extends Action> = Step & Required<Pick<Step, Name>>;

interface Usage {
  keys?: string[];
  expectations?: string[];
}

/** The keys and the expectations that mean something beside each action. */
const USAGE: { [Name in Action]: (step: StepOf<Name>) => Usage } = {
  call: ({ pages, background, extract, requires }) => ({
    keys: [
      ...["args", "exact", "defaults", "extract", "requires", "pages", "background", "replies", "route"],
      ...["omit", "ifOffered", "asText", "select"],
      ...(pages ? [] : ["progress"]),
      ...((pages ?? background ?? extract ?? requires) === undefined ? ["sdk", "timed"] : []),
      ...ON_CONNECTION,
    ],
    expectations: ["forwarded", "orRefused", "waits", "result", "pages"],
  }),
  rpc: ({ rpc }) =>
    rpc === "tools/list"
      ? { keys: ["sdk", ...ON_CONNECTION], expectations: ["tools", "reply"] }
      : { keys: ["args", "extract", "requires", "orSkip", "ifDeclared", ...ON_CONNECTION], expectations: ["reply"] },
  http: ({ http }) => ({
    keys: ON_CONNECTION,
    expectations: (http.json ?? http.text) === undefined ? ["http"] : ["http", "reply"],
  }),
  survey: () => ({ keys: ON_CONNECTION }),
  send: () => ({ keys: ON_CONNECTION, expectations: ["reply"] }),
  notified: () => ({ keys: ON_CONNECTION, expectations: ["reply"] }),
  until: ({ until }) => ({
    keys: { exit: ["within"], "list-changed": ["count", ...ON_CONNECTION] }[until as string] ?? [
      "route",
      "count",
      "within",
    ],
  }),
  close: ({ close }) => ({ keys: close === "stdin" ? [] : ["client", "over"] }),
  await: () => ({ keys: ["within"] }),
  inspect: () => ({ keys: ["within"] }),
  script: () => ({ keys: ["within"] }),
  cancel: () => ({}),
  release: () => ({}),
  start: () => ({ keys: ["connect"] }),
  stop: () => ({}),
};

function actionOf(step: Step): Action {
  return actionNames.find((name) => name in step) as Action;
}

/** Calls a table's entry for the step's action. The table's type demands an entry for every action. */
export function byAction<Result>(table: { [Name in Action]: (step: StepOf<Name>) => Result }, step: Step): Result {
  return (table[actionOf(step)] as (step: Step) => Result)(step);
}

export function usageOf(step: Step): { action: Action; keys: string[]; expectations: string[] } {
  const action = actionOf(step);
  const { keys = [], expectations = [] } = byAction(USAGE, step);
  return {
    action,
    keys: [action, "level", "either", "tentative", ...keys],
    expectations: [...TRAFFIC, ...expectations],
  };
}
