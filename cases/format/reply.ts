import { type Static, Type } from "@sinclair/typebox";
import { closed, oneOf } from "./schema-parts.ts";

const { Optional } = Type;

export const ScriptedReplySchema = closed(
  {
    status: Optional(Type.Integer({ minimum: 200, maximum: 599 })),
    headers: Optional(Type.Record(Type.String(), Type.String())),
    text: Optional(Type.String({ description: "The body, as it is." })),
    json: Optional(Type.Unknown({ description: "The body, written as JSON." })),
    error: Optional(
      closed({ code: Type.String(), message: Type.String() }, { description: "For REA: a failure of the method." }),
    ),
    rows: Optional(Type.Integer({ minimum: 1, maximum: 1_000_000, description: "A listing of so many functions." })),
    bytes: Optional(Type.Integer({ minimum: 64, maximum: 100_000_000, description: "A JSON body of this size." })),
    longer: Optional(
      Type.Integer({ minimum: 10_000, maximum: 100_000_000, description: "The ordinary reply, about so much longer." }),
    ),
    delayMs: Optional(Type.Integer({ minimum: 0, maximum: 3_600_000 })),
    hold: Optional(Type.String({ description: "Keep the reply back until a `release` step gives this name." })),
    fault: Optional(
      oneOf(["drop-before-read", "drop-after-read", "short-body", "bad-utf8", "bad-http"], {
        description: "Break the exchange instead of finishing it.",
      }),
    ),
    times: Optional(Type.Integer({ minimum: 1, description: "How many requests get this reply. Default: all." })),
  },
  { description: "What the fake plugin answers. With no body given, it sends the recorded one." },
);

export type ScriptedReply = Static<typeof ScriptedReplySchema>;

/** Each row that `longer` adds begins with its number in this form, so that a cut shows where it was made. */
export const ROW_MARK = /Row\d{6}/g;

export function rowMark(row: number): string {
  return `Row${String(row).padStart(6, "0")}`;
}

/** It brings a body of its own, in the place of the one that the plugin gives. */
export function isOwnSuccess({ status = 200, text, json, rows, bytes }: ScriptedReply): boolean {
  return status < 300 && (text ?? json ?? rows ?? bytes) !== undefined;
}
