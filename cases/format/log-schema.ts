import { type TObject, type TProperties, type TSchema, Type } from "@sinclair/typebox";
import { CLAIM } from "./answers.ts";
import { BACKEND_EVENT_SCHEMAS } from "./backend-events.ts";
import { FormatVersion, oneOf } from "./schema-parts.ts";
import type { Step } from "./step.ts";
import { INSPECTED } from "./vocabulary.ts";

const { Integer, Literal, Optional } = Type;
const Text = Type.String();
const MadeStep = Type.Unsafe<Step>({ type: "object", description: "In a case that is made as the server answers." });
const Headers = Type.Record(Text, Text);
const RpcId = Type.Unsafe<string | number | null>({ type: ["string", "number", "null"] });

export const JsonRpcMessageSchema = Type.Object({
  jsonrpc: Literal("2.0"),
  id: Optional(RpcId),
  method: Optional(Text),
  params: Optional(Type.Unknown()),
  result: Optional(Type.Unknown()),
  // A server's error is logged whatever it holds.
  error: Optional(Type.Unsafe<{ code: number; message: string; data?: unknown }>({ type: "object" })),
});

function event<Kind extends string, Fields extends TProperties>(kind: Kind, description: string, fields: Fields) {
  return Type.Object({ kind: Literal(kind), ...fields }, { description });
}

const process = Integer({ description: "Counts the starts of the server in this log." });
const onConnection = { process, connection: Text };

/** What crossed the server's MCP side. */
const TAP_EVENTS = [
  event("spawn", "The server was started.", { process, pid: Type.Union([Integer(), Type.Null()]) }),
  event("mcp", "A JSON-RPC message.", {
    ...onConnection,
    from: oneOf(["client", "server"]),
    message: JsonRpcMessageSchema,
  }),
  event("http", "One exchange with the server's HTTP side, up to the response's headers.", {
    ...onConnection,
    method: Text,
    requestHeaders: Headers,
    rpcId: Optional(RpcId),
    notice: Optional(Type.String({ description: "The method of the notification that the client posted." })),
    status: Optional(Integer({ description: "Absent when no response came." })),
    headers: Headers,
    hasBody: Optional(Literal(true, { description: "A body of unannounced length came with a notification's 202." })),
    error: Optional(Text),
  }),
  event("junk", "The server sent something other than JSON-RPC.", { ...onConnection, text: Text }),
  event("frame", "The text of a request that a step wrote out, or of the answer to its HTTP request.", {
    ...onConnection,
    from: oneOf(["client", "server"]),
    text: Text,
  }),
  event("stderr", "The first line on stderr, in one case, that holds the plugin's token.", { text: Text }),
  event("dial", "The server opened a WebSocket.", { ...onConnection, token: oneOf(["valid", "invalid", "none"]) }),
  event("closed", "A WebSocket was closed.", { ...onConnection, code: Integer() }),
  event("stdin-closed", "The client closed the server's stdin.", { process }),
  event("exit", "The server ended.", {
    process,
    code: Type.Union([Integer(), Type.Null()]),
    signal: Type.Union([Text, Type.Null()]),
    expected: Type.Boolean({ description: "The harness had asked it to end." }),
    stderr: Optional(Type.String({ description: "The end of what it printed, if it ended unasked." })),
    error: Optional(Text),
  }),
] as const;

/** What the runner did, so that the judge can tell which case and step own the traffic. */
const RUNNER_EVENTS = [
  event("begin", "The first line.", { format: FormatVersion, session: Text }),
  event("backend", "A fake went up or down.", { backend: Text, state: oneOf(["up", "down"]) }),
  event("tampered", "A file of a running fake is not as the fake left it.", { backend: Text, change: Text }),
  event("case", "A case begins.", { id: Text, title: Optional(Text) }),
  event("turn", "The model of a probe began this step of its script.", { index: Integer() }),
  event("written", "An attempt of an audit changed a file.", { path: Text, mark: Integer() }),
  event("step", "A step of that case begins.", { index: Integer(), step: Optional(MadeStep) }),
  event("witness", "A result has shown a program.", { step: Integer(), fixture: Optional(Text) }),
  event("bound", "An operation has worked in a role.", {
    operation: Text,
    role: Text,
    args: Type.Record(Text, Type.Unknown()),
  }),
  event("claim", "What has to be true of some results.", CLAIM),
  event("shrunk", "The fewest steps that fail as the case did.", { steps: Type.Array(MadeStep) }),
  event("inspection", "What a step found.", { subject: oneOf([...INSPECTED, "timeout"]), found: Type.Array(Text) }),
  event("rejected", "The official SDK's client did not accept what the server had sent.", {
    ...onConnection,
    reason: Text,
  }),
  event("deadline", "A step did not finish.", { index: Integer(), seconds: Type.Number() }),
  event("abandoned", "A step could not be taken.", { reason: Text, untested: Type.Optional(Type.Literal(true)) }),
  event("case-end", "A case ends.", {
    id: Text,
    gap: Optional(
      Type.Object(
        { cause: oneOf(["case", "server", "environment", "harness"]), reason: Text },
        { description: "What it could not show, and why." },
      ),
    ),
  }),
  event("setup-failed", "The server never got as far as a case.", { stage: oneOf(["start", "connect"]), reason: Text }),
  event("end", "The last line.", {}),
] as const;

export const EVENT_SCHEMAS = [...RUNNER_EVENTS, ...TAP_EVENTS, ...BACKEND_EVENT_SCHEMAS] as const;

/** The field of each kind that is stored beside the log when it is large. */
export const PAYLOAD_FIELDS: Partial<Record<string, string>> = {
  mcp: "message",
  frame: "text",
  reply: "text",
  request: "body",
};

export const StoredFieldSchema = Type.Object(
  { field: Text, sha256: Type.String({ pattern: "^[0-9a-f]{64}$" }), bytes: Integer(), gzip: Optional(Literal(true)) },
  { description: "Stands for a large field, which is stored beside the log under the digest of its JSON." },
);

/** One line of a call log. */
export const LogLineSchema = Type.Object(
  {
    seq: Integer({ minimum: 1, description: "The line number." }),
    ms: Type.Number({ description: "The time since the log began." }),
    stored: Optional(StoredFieldSchema),
    holdsToken: Optional(Literal(true, { description: "The plugin's token was masked in this line." })),
  },
  { title: "ghidra-mcp-harness log line", anyOf: EVENT_SCHEMAS.map(asWritten) },
);

function asWritten(schema: TObject): TSchema {
  const payload = PAYLOAD_FIELDS[schema.properties.kind?.const];
  if (payload === undefined) return schema;
  const required = schema.required?.filter((name) => name !== payload);
  return { ...schema, required, oneOf: [{ required: [payload] }, { required: ["stored"] }] };
}
