import { type Static, Type } from "@sinclair/typebox";
import { AnswersSchema } from "./answers.ts";
import { RequestExpectationSchema } from "./expectation.ts";
import { OperationsSchema } from "./methods-schema.ts";
import { SourcePathsSchema } from "./plugin-source.ts";
import { ScriptedReplySchema } from "./reply.ts";
import { RoleChoiceSchema } from "./role.ts";
import { closed, FormatVersion, oneOf, RoutePath, Values } from "./schema-parts.ts";
import { EFFECTS } from "./vocabulary.ts";

const { Optional } = Type;

const BACKENDS = ["ghidra-mcp", "http", "rea", "none"] as const;
export type BackendKind = (typeof BACKENDS)[number];

/** The feature of a server that answers a repeated read from memory. */
export const CACHE = "cache";

const switches = {
  env: Optional(Type.Record(Type.String(), Type.String())),
  flags: Optional(Type.Array(Type.String())),
};
const HttpTransportSchema = closed({ ...switches, path: Type.String({ pattern: "^/" }) });
const ToolCallSchema = closed({ call: Type.String(), args: Optional(Values("The tool's arguments.")) });

const InstancesSchema = closed(
  {
    choose: Optional(
      Type.Array(ToolCallSchema, { minItems: 1, description: "After these calls, later ones go to that instance." }),
    ),
    argument: Optional(Values("What sends one call to that instance, and leaves the choice as it is.")),
    without: Optional(Type.Array(Type.String(), { description: "The tools that do not take that argument." })),
  },
  {
    minProperties: 1,
    description: `How it is told which Ghidra to use. A value may hold \${project}, \${port}, \${portText} or \${url}.`,
  },
);

const Renames = Type.Record(
  Type.String(),
  Type.Unsafe<string | string[]>({ type: ["string", "array"], items: { type: "string" }, minItems: 1 }),
  { description: "Each argument of the tool, and its parameters. Default: the route's parameters, by their names." },
);

const mapping = {
  route: Optional(RoutePath),
  arguments: Optional(Renames),
  examples: Optional(
    Type.Array(Values("The tool's arguments."), {
      minItems: 1,
      description: "Calls that work. The first is the least.",
    }),
  ),
  sends: Optional(Values("What it sends for a parameter that the call leaves out.")),
  computes: Optional(
    Type.Array(Type.String(), { description: "Parameters that it works out, so any value is right." }),
  ),
  also: Optional(Type.Array(RoutePath, { description: "The other requests of a call, such as a check before it." })),
  exact: Optional(
    Type.Array(closed({ args: Values("The tool's arguments."), requests: Type.Array(RequestExpectationSchema) }), {
      description: "Calls with the requests that they cause, for what `computes` and `also` leave open.",
    }),
  ),
  reply: Optional(
    oneOf(["whole", "rendered", "summarised", "unchecked"], {
      description: "How much of the plugin's reply its result holds. Default: whole.",
    }),
  ),
};

const MappingSchema = closed({
  ...mapping,
  or: Optional(Type.Array(closed(mapping), { description: "The other routes that its arguments can choose." })),
});

export const TargetSchema = closed(
  {
    format: Optional(FormatVersion),
    name: Type.String(),
    extends: Optional(Type.String({ description: "A built-in target. Each key given here replaces its key." })),
    backend: Optional(
      oneOf(BACKENDS, { description: "What the harness fakes behind the server. Default: ghidra-mcp." }),
    ),
    contract: Optional(
      Type.String({ description: "An OpenAPI file or a contract's folder, from the target's folder." }),
    ),
    source: Optional(SourcePathsSchema("The files or folders of the plugin's source, from the target's folder.")),
    suiteFolders: Optional(
      Type.Array(Type.String(), {
        description: "Folders that hold a folder of cases for each suite that they add to.",
      }),
    ),
    listenOn: Optional(
      Type.Array(
        Type.Unsafe<number | string>({
          type: ["integer", "string"],
          minimum: 1024,
          maximum: 65535,
          pattern: "^(/|\\$\\{)",
        }),
        {
          minItems: 1,
          description: "The fake plugin's ports and Unix sockets, for a server that cannot be told an address.",
        },
      ),
    ),
    handshake: Optional(
      Type.Record(Type.String(), ScriptedReplySchema, {
        description: "By route, replies that replace the contract's.",
      }),
    ),
    versions: Optional(
      Type.Array(Type.String(), { minItems: 1, description: "Refuse a server whose serverInfo.version is another." }),
    ),
    startSeconds: Optional(
      Type.Number({ exclusiveMinimum: 0, maximum: 3600, description: "The default of --start-timeout." }),
    ),
    suites: Optional(Type.Array(Type.String(), { minItems: 1, description: "The suites that run by default." })),
    note: Optional(Type.String({ description: "What a reader of the results has to know. Each report repeats it." })),
    reference: Optional(
      Type.String({ pattern: "^[a-z-]+$", description: "The built-in server that --reference runs." }),
    ),
    ...switches,
    transports: Optional(
      closed({
        stdio: Optional(closed(switches)),
        http: Optional(HttpTransportSchema),
        sse: Optional(HttpTransportSchema),
        stateless: Optional(HttpTransportSchema),
        ws: Optional(HttpTransportSchema),
        "ws-out": Optional(HttpTransportSchema),
      }),
    ),
    features: Optional(
      Type.Record(Type.String(), closed(switches), { description: "What the server can do, and what turns it on." }),
    ),
    lacks: Optional(
      Type.Array(Type.String(), { description: "Features of your own cases that this server does not have." }),
    ),
    bearer: Optional(
      Type.String({
        pattern: "^\\w*TOKEN$",
        errorText: "must be the name of a variable that ends in TOKEN",
        description: "The server asks its clients for a token. With --url, this variable holds it.",
      }),
    ),
    roles: Optional(
      Type.Record(Type.String(), RoleChoiceSchema, { description: "The operation that plays a role in the cases." }),
    ),
    answers: Optional(AnswersSchema),
    operations: Optional(OperationsSchema),
    pluginPorts: Optional(
      Type.Array(Type.Integer({ minimum: 1, maximum: 65535 }), {
        description: "Where the server may look for a real plugin. Default: 8089 to 8104, for a ghidra-mcp backend.",
      }),
    ),
    connectedBy: Optional(
      Type.Array(RoutePath, { description: "A request to one of these shows that it connected. Empty: any request." }),
    ),
    connect: Optional(Type.Array(ToolCallSchema, { description: "Called if the server has not connected itself." })),
    instances: Optional(InstancesSchema),
    load: Optional(Type.Array(ToolCallSchema, { description: "Called, where listed, to load every tool." })),
    signature: Optional(
      Type.Array(Type.String(), { description: "A server that lists all of these is of this family." }),
    ),
    effects: Optional(
      Type.Record(Type.String(), oneOf(EFFECTS), { description: "What the tools do that serve no route." }),
    ),
    staticTools: Optional(
      Type.Array(Type.String(), { description: "Tools that it lists even when the plugin lacks their route." }),
    ),
    bootstrap: Optional(Type.Array(Type.String(), { description: "More tools that are safe before it connects." })),
    housekeeping: Optional(Type.Array(RoutePath, { description: "Reads that the server may send at any time." })),
    tools: Optional(
      Type.Record(Type.String(), MappingSchema, { description: "For a server with its own tool names." }),
    ),
  },
  { title: "ghidra-mcp-harness target" },
);

export type Target = Static<typeof TargetSchema>;
export type WrittenMapping = Static<typeof MappingSchema>;
export type Instances = Static<typeof InstancesSchema>;
export type ToolCall = Static<typeof ToolCallSchema>;

export function backendOf({ backend = "ghidra-mcp" }: Target): BackendKind {
  return backend;
}

/** Only this backend has profiles, and a schema of its own routes. */
export function hasPlugin(target: Target): boolean {
  return backendOf(target) === "ghidra-mcp";
}

export function hasBackend({ backend }: Target): boolean {
  return backend !== "none";
}

export function fixedPorts({ listenOn = [] }: Target): number[] {
  return listenOn.filter((place) => typeof place === "number");
}
