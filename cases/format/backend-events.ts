import { type Static, Type } from "@sinclair/typebox";
import { CARRIERS } from "./contract.ts";
import { oneOf, Values } from "./schema-parts.ts";
import { EFFECTS, PROFILES, VIOLATION_CODES } from "./vocabulary.ts";

const { Integer, Literal, Optional } = Type;

const ViolationSchema = Type.Object({
  code: oneOf(VIOLATION_CODES),
  message: Type.String({ description: "One sentence: what was sent, and what the real plugin does with it." }),
  parameter: Optional(Type.String()),
  harm: Optional(Type.String({ description: "The harm, where it is worse than the code says." })),
});

const request = {
  backend: Type.String(),
  request: Integer({ description: "Counts this backend's requests. Its reply or hang-up repeats the number." }),
};

const RequestEventSchema = Type.Object(
  {
    kind: Literal("request"),
    ...request,
    profile: Optional(oneOf(PROFILES)),
    connection: Integer(),
    method: Type.String(),
    url: Type.String({ description: "The request target, as it was sent." }),
    route: Type.String({ description: "The route that the real plugin would run, or else the path asked for." }),
    effect: oneOf(EFFECTS, { description: "`write` where the route is not known." }),
    path: Optional(Type.Record(Type.String(), Type.String(), { description: "The parameters in the path." })),
    port: Optional(
      Type.Union([Integer(), Type.String()], { description: "Its port or socket, if the fake listens on several." }),
    ),
    carrier: Optional(oneOf(CARRIERS, { description: "Absent for HTTP." })),
    bodyKind: Optional(oneOf(["json", "form", "text"], { description: "How a general fake read its body." })),
    query: Type.Record(Type.String(), Type.String(), {
      description: "As this profile decodes it, with each alias under its declared name.",
    }),
    body: Values("As the plugin binds it, with each alias under its declared name."),
    unread: Optional(Literal(true, { description: "A scripted fault dropped the connection before the body." })),
    violations: Type.Array(ViolationSchema),
    holdsToken: Optional(Literal(true, { description: "It shows the plugin's token where that does not belong." })),
  },
  { description: "A request reached a fake backend. The Authorization header is never recorded." },
);

const ReplyEventSchema = Type.Object(
  {
    kind: Literal("reply"),
    ...request,
    status: Optional(Integer({ description: "Absent when the connection was dropped with no answer." })),
    source: oneOf(["recorded", "synthetic", "scripted", "refusal", "live", "withheld"], {
      description: "`withheld`: in live mode, the request was stopped or the plugin gave no reply.",
    }),
    fault: Optional(Type.String()),
    text: Type.String(),
  },
  { description: "The backend finished with a request, by answering it or by breaking the exchange." },
);

const HangupEventSchema = Type.Object(
  { kind: Literal("hangup"), ...request },
  { description: "The server under test closed the connection while its request was waiting for a reply." },
);

export const BACKEND_EVENT_SCHEMAS = [RequestEventSchema, ReplyEventSchema, HangupEventSchema] as const;

export type Violation = Static<typeof ViolationSchema>;
export type RequestEvent = Static<typeof RequestEventSchema>;
export type ReplyEvent = Static<typeof ReplyEventSchema>;
export type BackendEvent = Static<(typeof BACKEND_EVENT_SCHEMAS)[number]>;
