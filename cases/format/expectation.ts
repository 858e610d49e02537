import { type Static, Type } from "@sinclair/typebox";
import { closed, oneOf, RoutePath, Values } from "./schema-parts.ts";

const { Optional } = Type;
const Names = Type.Array(Type.String(), { minItems: 1 });

export const RequestExpectationSchema = closed({
  route: RoutePath,
  backend: Optional(Type.String({ description: "Count only what reached this backend." })),
  times: Optional(Type.Integer({ minimum: 0, description: "Exactly so many. Default: 1." })),
  atMost: Optional(Type.Integer({ minimum: 1, description: "At least one, and no more than this." })),
  ifAny: Optional(Type.Literal(true, { description: "Any number will do, and each has to carry the values." })),
  args: Optional(Values("Parameters that must travel where the contract declares them.")),
  query: Optional(Values("Parameters that must travel in the query.")),
  body: Optional(Values("Parameters that must travel in the body.")),
});

const ResultExpectationSchema = closed(
  {
    intact: Optional(Type.Literal(true, { description: "The backend's reply came back unchanged." })),
    error: Optional(Type.Boolean({ description: "The client can tell that the call failed, by flag or by text." })),
    flagged: Optional(Type.Boolean({ description: "Whether the result carries isError." })),
    admitsDoubt: Optional(Type.Literal(true, { description: "It says that the change may have been made." })),
    contains: Optional(Names),
    lacks: Optional(Names),
    shows: Optional(Type.Array(Type.String(), { minItems: 1, description: "Names and addresses, in any layout." })),
    omits: Optional(Type.Array(Type.String(), { minItems: 1, description: "The opposite of `shows`." })),
    json: Optional(Type.Unknown({ description: "The result is JSON that holds at least this." })),
    conforms: Optional(Type.Literal(true, { description: "The tool has an outputSchema, and the result fits it." })),
    operationsOf: Optional(Type.String({ description: "Its `operations` are just those that this tool offers." })),
    nonempty: Optional(Type.Literal(true)),
    mentions: Optional(Type.Array(Type.String(), { minItems: 1, description: "Like `contains`, in any case." })),
    keys: Optional(Type.Array(Type.String(), { description: "The result is a JSON object with these keys." })),
    lacksKeys: Optional(Names),
    at: Optional(Values("Exact JSON values by path, such as items.0.name. Null also stands for absent.")),
    snapshot: Optional(
      closed({
        text: Type.String({ description: "The whole result, masked as ghidra-mcp's snapshots are." }),
        masks: Optional(
          Type.Array(Type.Array(Type.String(), { minItems: 2, maxItems: 2 }), {
            description: "More patterns, each with its replacement.",
          }),
        ),
      }),
    ),
  },
  { minProperties: 1 },
);

const CATALOG_RULES = [
  "routes",
  "parameters",
  "names",
  "schemas",
  "types",
  "hints",
  "defaults",
  "descriptions",
  "dry-run",
  "providers",
  "size",
  "capability",
] as const;

const ToolsExpectationSchema = closed(
  {
    include: Optional(Names),
    exclude: Optional(Names),
    rules: Optional(Type.Array(oneOf(CATALOG_RULES), { minItems: 1 })),
    calledByName: Optional(
      Type.Array(Type.String(), {
        description: "The case is untested if a tool is listed that serves no route and is not among these.",
      }),
    ),
    prefix: Optional(Type.String({ description: "Each name starts with this, and then a dot or an underscore." })),
    equal: Optional(Type.Unknown({ description: "The same definitions, as an earlier step extracted them." })),
    methods: Optional(Type.Unknown({ description: "The tools offer just these methods, as names or with a `name`." })),
  },
  { minProperties: 1, description: "On the answer to an `rpc: tools/list` step." },
);

const HttpExpectationSchema = closed(
  {
    accepted: Optional(Type.Boolean({ description: "True for a 2xx, false for a 4xx." })),
    status: Optional(Type.Array(Type.Integer(), { minItems: 1 })),
    headers: Optional(Type.Record(Type.String(), Type.String(), { description: "Text that each header holds." })),
    unreachable: Optional(Type.Literal(true, { description: "Nothing listens there." })),
    agreesWithPreflight: Optional(Type.Literal(true, { description: "Accepted just if the step before allowed it." })),
  },
  { minProperties: 1, description: "On the answer to an `http` step." },
);

const PagesExpectationSchema = closed(
  {
    count: Optional(Type.Integer({ minimum: 1, description: "How many items all the pages hold." })),
    include: Optional(
      Type.Union([Type.Array(Type.Unknown(), { minItems: 1 }), Type.String()], {
        description: "Items that the pages hold, in any order, or a placeholder for them.",
      }),
    ),
  },
  { minProperties: 1, description: "On the items of a step with `pages`." },
);

const traffic = {
  requests: Optional(Type.Array(RequestExpectationSchema, { minItems: 1 })),
  never: Optional(Type.Array(RoutePath, { minItems: 1 })),
  order: Optional(Type.Array(RoutePath, { minItems: 2, description: "The requests to these routes, in order." })),
};

export const StepExpectationSchema = closed(
  {
    ...traffic,
    forwarded: Optional(
      Type.Literal(true, { description: "One request arrives, with each argument in its place and nothing added." }),
    ),
    orRefused: Optional(Type.Literal(true, { description: "An error with no request is as good as the rest." })),
    waits: Optional(
      Type.Number({ minimum: 0, description: "The server gives up on a late reply no sooner than this, in seconds." }),
    ),
    result: Optional(ResultExpectationSchema),
    pages: Optional(PagesExpectationSchema),
    tools: Optional(ToolsExpectationSchema),
    http: Optional(HttpExpectationSchema),
    reply: Optional(Values("What the server's whole JSON-RPC message holds at least. It may be an error.")),
  },
  { minProperties: 1 },
);

export const CaseExpectationSchema = closed(
  {
    ...traffic,
    dialsWithToken: Optional(Type.Literal(true, { description: "On ws-out, the server showed its bearer token." })),
    listChanged: Optional(Type.Integer({ minimum: 0, description: "The most tools/list_changed that a client gets." })),
  },
  { minProperties: 1, description: "On everything that happened during the case." },
);

export type CatalogRule = (typeof CATALOG_RULES)[number];
export type StepExpectation = Static<typeof StepExpectationSchema>;
export type RequestExpectation = Static<typeof RequestExpectationSchema>;
export type ResultExpectation = Static<typeof ResultExpectationSchema>;
export type ToolsExpectation = Static<typeof ToolsExpectationSchema>;
export type HttpExpectation = Static<typeof HttpExpectationSchema>;
export type TrafficExpectation = Pick<Static<typeof CaseExpectationSchema>, keyof typeof traffic>;
