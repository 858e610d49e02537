import { type Static, Type } from "@sinclair/typebox";
import { closed, FormatVersion, oneOf } from "./schema-parts.ts";
import { EFFECTS, ENDINGS, PROFILES, type Profile } from "./vocabulary.ts";

const JsonSchema = (description: string) => Type.Record(Type.String(), Type.Unknown(), { description });

export const ParamSchema = closed({
  name: Type.String(),
  type: Type.String({ description: "string, integer, boolean, number, object, array, json or any." }),
  source: oneOf(["path", "query", "body"]),
  required: Type.Boolean(),
  default: Type.Optional(Type.String({ description: "Always text, as the plugin declares it." })),
  description: Type.Optional(Type.String()),
  param_type: Type.Optional(Type.String({ description: "`address` for an address." })),
  allow_empty: Type.Optional(Type.Boolean()),
  accepts_name: Type.Optional(Type.Boolean({ description: "An address parameter that also takes a symbol's name." })),
  omittable: Type.Optional(
    Type.Boolean({ description: "It is declared as required, and the backend does without it." }),
  ),
  ignored: Type.Optional(Type.Boolean({ description: "The backend takes it and never reads it." })),
  aliases: Type.Optional(Type.Array(Type.String())),
  schema: Type.Optional(JsonSchema("What else a value has to meet.")),
});

/** A parameter that OpenAPI describes. In a URL, a form or a header, a list or an object has several spellings. */
const SpeltParamSchema = closed({
  ...ParamSchema.properties,
  spelling: Type.Optional(
    closed({
      as: oneOf(["json", "brackets", "joined"], { description: "Without a spelling, a list repeats its name." }),
      by: Type.Optional(Type.String({ description: "What joins the items." })),
      pairs: Type.Optional(Type.Boolean({ description: "An object's members are written as key=value." })),
    }),
  ),
});

const MediaSchema = closed({
  type: Type.String({ description: "A media type, or a range of them." }),
  as: oneOf(["json", "form", "multipart", "json-value", "text", "bytes"]),
  params: Type.Optional(Type.Array(SpeltParamSchema, { description: "Default: those of the operation's body." })),
  open: Type.Optional(Type.Boolean({ description: "It may have keys that are not declared." })),
  whole: Type.Optional(JsonSchema("What its members have to meet together.")),
});

const CredentialSchema = closed({
  in: oneOf(["query", "header", "cookie"]),
  name: Type.String(),
  scheme: Type.Optional(Type.String({ description: "The word before it in an Authorization header." })),
});

const AcceptsSchema = closed({
  media: Type.Optional(Type.Array(MediaSchema, { description: "The bodies that it takes. Cases go by the first." })),
  needs_body: Type.Optional(Type.Boolean()),
  any_content_type: Type.Optional(Type.Boolean({ description: "The plugin does not look at the Content-Type." })),
  headers: Type.Optional(Type.Array(SpeltParamSchema)),
  cookies: Type.Optional(Type.Array(SpeltParamSchema)),
  security: Type.Optional(Type.Array(Type.Array(CredentialSchema), { description: "Any one of these sets will do." })),
});

/** One thing that a backend does: an HTTP route, or a method of another protocol. */
export const OperationSchema = closed({
  path: Type.String({ description: "Its id, by which cases and logs name it as their route." }),
  effect: oneOf(EFFECTS),
  ends: Type.Optional(oneOf(ENDINGS, { description: "What it closes, so that later calls find it gone." })),
  read_only: Type.Optional(Type.Boolean({ description: "What the backend's own schema says of it." })),
  destructive: Type.Optional(Type.Boolean({ description: "What the backend's own schema says of it." })),
  also_done_by: Type.Optional(Type.Array(Type.String(), { description: "Forbidding it has to forbid these too." })),
  effect_unsure: Type.Optional(Type.Boolean({ description: "The effect is a guess, so no role is bound to it." })),
  params: Type.Array(SpeltParamSchema),
  description: Type.Optional(Type.String()),
  method: Type.Optional(Type.String({ pattern: "^[A-Z]+$", description: "Absent where it is not HTTP." })),
  template: Type.Optional(Type.String({ description: "The URL's path, where that is not its id." })),
  body: Type.Optional(oneOf(["json", "form", "text"], { description: "Default: json." })),
  open_query: Type.Optional(Type.Boolean({ description: "The query may have names that are not declared." })),
  open_body: Type.Optional(Type.Boolean({ description: "The body may have keys that are not declared." })),
  /** Absent where it is known only what a bridge sends. */
  accepts: Type.Optional(AcceptsSchema),
  servers: Type.Optional(Type.Array(oneOf(PROFILES), { description: "The variants that have it. Default: all." })),
  params_by_server: Type.Optional(Type.Record(Type.String(), Type.Array(ParamSchema))),
  category: Type.Optional(Type.String()),
  category_description: Type.Optional(Type.String()),
  honours_dry_run: Type.Optional(Type.Boolean({ description: "Absent where it is not known." })),
  within_program: Type.Optional(
    Type.Boolean({ description: "It changes nothing but the open program that it is given, and does not save that." }),
  ),
  catalog_only: Type.Optional(Type.Boolean({ description: "In the catalog, but in no schema that the fake serves." })),
});

/** `routes.json` in a contract's folder, which describes the ghidra-mcp plugin. */
export const RoutesSchema = Type.Array(
  closed({
    ...Type.Omit(OperationSchema, ["template", "body", "open_query", "open_body", "accepts"]).properties,
    params: Type.Array(ParamSchema),
    path: Type.String({ pattern: "^/" }),
    method: oneOf(["GET", "POST"]),
    category: Type.String(),
    servers: Type.Array(oneOf(PROFILES)),
  }),
  { minItems: 1, title: "ghidra-mcp-harness contract routes" },
);

const Arguments = Type.Record(Type.String(), Type.Unknown());

/** A line of `replies-PROFILE.jsonl`. */
export const ExchangeSchema = Type.Object(
  {
    path: Type.String(),
    query: Arguments,
    body: Type.Union([Arguments, Type.Null()]),
    status: Type.Integer(),
    response: Type.String(),
    error: Type.Optional(Type.Boolean()),
  },
  { title: "ghidra-mcp-harness contract reply" },
);

/** `provenance.json`, whose format is that of the whole folder. A folder without it has format 1. */
export const ContractProvenanceSchema = Type.Object(
  {
    format: FormatVersion,
    recorder: Type.String(),
    harness: Type.String(),
    recorded: Type.String({ description: "When, in ISO 8601." }),
    servers: Type.Array(
      Type.Object({
        profile: oneOf(PROFILES),
        version: Type.Unknown({ description: "What the plugin said of its version." }),
        routes: Type.Integer(),
        replies: Type.Integer(),
        leftOut: Type.Array(Type.Object({ path: Type.String(), reason: Type.String() })),
      }),
    ),
  },
  { title: "ghidra-mcp-harness contract provenance" },
);

export type ContractProvenance = Static<typeof ContractProvenanceSchema>;
export type Param = Static<typeof SpeltParamSchema>;
export type Media = Static<typeof MediaSchema>;
export type Credential = Static<typeof CredentialSchema>;
export type Accepts = Static<typeof AcceptsSchema>;
export type Operation = Static<typeof OperationSchema>;

/** One exchange with a real backend, or an example of one. */
export interface Recording {
  server?: Profile;
  path: string;
  /** The arguments of the request, wherever each travelled. */
  arguments: Record<string, unknown>;
  /** Default: 200. */
  status?: number;
  contentType?: string;
  response: string;
  /** The backend reported a failure, which says nothing about any other request. */
  error: boolean;
}

/** How one of the ghidra-mcp plugin's servers treats a request. */
export interface ServerRules {
  /** Of a tool's reply. */
  contentType: string;
  hasInstanceInfo: boolean;
  decodesQueryTwice: boolean;
  /** Its hand-written routes take forms, and cut JSON at commas. */
  cutsJson: boolean;
  /** One class listens on TCP and on the socket, with the same routes and limits. */
  isShared: boolean;
}

export const CARRIERS = ["http", "lines", "length-be", "length-le", "websocket"] as const;
export type Carrier = (typeof CARRIERS)[number];

export const RpcSchema = closed({
  path: Type.Optional(Type.String({ pattern: "^/", description: "Over HTTP: where the calls are posted." })),
  method: Type.String({ description: "The field that names the operation." }),
  params: Type.Optional(
    Type.String({ description: "The field that holds its parameters. Default: all other fields." }),
  ),
  id: Type.Optional(Type.String({ description: "The field that the reply repeats." })),
  result: Type.Optional(
    Type.String({ description: "The field of a reply that holds the result. Default: the whole reply." }),
  ),
});
export type Rpc = Static<typeof RpcSchema>;

/** How requests travel. With `any`, the first bytes of each connection say so. */
export interface Wire {
  carrier?: Carrier | "any" | undefined;
  rpc?: Rpc | undefined;
}

/** Plain JSON, so that it can be sent to another process. */
export interface Contract {
  /** `embedded`, or where it was read from. */
  source: string;
  routes: Operation[];
  recordings: Recording[];
  /** Its recordings are the snapshots of upstream's own tests. */
  fromSnapshots?: boolean;
  /** It is a checkout's that has no snapshot of the schema, and this stands in for one. */
  schemaFrom?: "Java source" | "catalog";
  /** Present where they differ from those of the plugin that the embedded contract was recorded from. */
  serverRules?: Record<Profile, ServerRules>;
  /** It records what a server sent, and not what its backend accepts. */
  learned?: boolean;
  /** Present if it was read from OpenAPI, whose operations the general fake serves. */
  openApi?: { decodesQueryTwice?: boolean } & Wire;
}

/** The id of an operation that takes every request which no other takes. */
export const ANY_REQUEST = "/*";
/** The method under which the log has a call that came in an envelope. In a contract it is a POST. */
export const CALL = "CALL";
/** The one parameter of a body that is plain text. */
export const TEXT_BODY = "body";

/** A path that has several methods is followed by the method, as in `/functions:post`. */
export function operationId(template: string, method: string, methodsOnPath: number): string {
  return methodsOnPath > 1 ? `${template}:${method.toLowerCase()}` : template;
}

/** All that a parameter's value has to meet, as one JSON Schema. */
export function jsonSchemaOf({ type, schema = {} }: Pick<Param, "type" | "schema">): Record<string, unknown> {
  return type === "any" || type === "json" || schema.anyOf || schema.oneOf ? schema : { type, ...schema };
}

/** The contract says that an empty text is a value of its own, and no way to leave the parameter out. */
export function takesEmpty({ allow_empty, schema }: Param): boolean {
  return allow_empty === true || schema?.minLength === 0;
}

/** The path of a request to an operation. */
export function urlPathOf({ path, template = path }: Operation, values: Record<string, string> = {}): string {
  return template.replace(/\{([^}]+)\}/g, (_, name) => encodeURIComponent(values[name] ?? "").replaceAll("%3A", ":"));
}

export function isOnVariant({ servers }: Operation, variant: Profile | undefined): boolean {
  return !servers || !variant || servers.includes(variant);
}

/** The operations of one variant of a backend, each with the parameters that it has there. */
export function routesOn(routes: readonly Operation[], variant: Profile | undefined): Operation[] {
  return routes
    .filter((route) => isOnVariant(route, variant))
    .map(({ params_by_server, ...route }) => ({ ...route, params: params_by_server?.[variant ?? ""] ?? route.params }));
}

/** Those of them that a server can have a tool for. */
export function servedRoutes(routes: readonly Operation[], variant: Profile | undefined): Operation[] {
  return routesOn(routes, variant).filter((route) => !route.catalog_only);
}
