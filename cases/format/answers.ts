// What a target says of a server's answers, and what the answers suite writes into a run and its log.

import { type Static, Type } from "@sinclair/typebox";
import { closed, oneOf, Values } from "./schema-parts.ts";

const { Optional } = Type;
const Text = Type.String();

export const READ_ROLES = [
  ...["functions", "symbols", "strings", "data", "imports", "segments", "bookmarks", "types", "programs"],
  ...["function", "decompile", "disassemble", "variables", "callers", "callees", "labels", "comments", "bytes"],
  ...["references", "references-to", "references-from", "type"],
] as const;
export const WRITE_ROLES = [
  ...["rename-function", "rename-data", "set-prototype", "rename-variable", "retype-variable", "set-storage"],
  ...["set-comment", "add-label", "add-bookmark", "add-type", "add-function"],
  ...["delete-label", "delete-bookmark", "delete-type", "delete-function"],
] as const;
export const SETUP_ROLES = ["open", "analyze", "save", "close"] as const;
const ROLES = [...SETUP_ROLES, ...READ_ROLES, ...WRITE_ROLES] as const;
export type AnswerRole = (typeof ROLES)[number];

const BindingSchema = closed({
  role: Optional(oneOf([...ROLES, "none"], { description: "Default: by its name and its schema." })),
  args: Optional(Values("Its arguments, with placeholders. A dot in a name leads into an object.")),
  skip: Optional(Type.String({ minLength: 1, description: "Why it is never called." })),
});

export const AnswersSchema = closed(
  {
    setup: Optional(
      Type.Array(closed({ call: Text, args: Optional(Values("The tool's arguments.")) }), {
        description: "Called before a program is opened.",
      }),
    ),
    tools: Optional(
      Type.Record(Text, BindingSchema, { description: "By TOOL, or by TOOL:OPERATION where a tool holds several." }),
    ),
  },
  { description: "How the answers suite calls the server. With this key, the suite runs by default." },
);

/** A planned case that stands for cases which are made as the server answers. */
export const ExaminationSchema = closed({
  grep: Optional(Type.Array(Text, { description: "Only the cases whose id holds one of these." })),
  ids: Optional(Type.Array(Text, { description: "Only the cases with these ids." })),
});

/** Each is judged by the check of that name. */
export const ANSWER_RULES = [
  "answer.true",
  "answer.pages",
  "answer.filter",
  "answer.works",
  "answer.refuses",
  "answer.own",
  "write.read-back",
  "write.saved",
  "program.named",
  "state.unchanged",
] as const;

const FactSchema = Type.Union([Text, Type.Array(Text)], {
  description: "A name or other text, an address as 0x…, or bytes as bytes:HEX. Of a list, any one will do.",
});
const Line = Type.Integer({ minimum: 1, description: "The line of a step." });

/** The fields of a log line that says what has to be true of some results. */
export const CLAIM = {
  rule: oneOf(ANSWER_RULES),
  tool: Type.String({ description: "The tool that is at fault if it does not hold." }),
  steps: Type.Array(Line, { description: "Their results are taken together." }),
  cause: Optional(Type.Integer({ description: "The line of the earlier step whose effect they show." })),
  shows: Optional(Type.Array(FactSchema)),
  lacks: Optional(Type.Array(FactSchema)),
  once: Optional(Type.Literal(true, { description: "Nothing in `shows` is in two of the results." })),
  addresses: Optional(
    Type.Record(Text, FactSchema, { description: "A row with this name and an address has this one." }),
  ),
  leastTotal: Optional(Type.Integer({ description: "A total that the first result gives is at least this." })),
  sizes: Optional(
    Type.Record(Text, Type.Array(Type.Integer()), { description: "A row with this name and a size has one of these." }),
  ),
  ordered: Optional(Type.Array(FactSchema, { description: "The first result has these words in this order." })),
  together: Optional(Type.Array(FactSchema, { description: "One row or line holds all of these." })),
  sameAs: Optional(Line),
  since: Optional(Type.Integer({ description: "The line of an earlier read. A failure shows what differs from it." })),
  outcome: Optional(oneOf(["success", "failure", "no-crash"])),
  unlike: Optional(Type.Integer({ description: "The line of a step that succeeded, which a failure differs from." })),
  level: Optional(Type.Literal("should")),
};
const ClaimSchema = Type.Object(CLAIM);

export type Answers = Static<typeof AnswersSchema>;
export type Examination = Static<typeof ExaminationSchema>;
/** What the suite may call. Writes and deletions go only to the fixture, and everything only in a sandbox. */
export type Reach = "reads" | "writes" | "deletions" | "everything";
export type Claim = Static<typeof ClaimSchema>;
export type AnswerFact = Static<typeof FactSchema>;

/** The suites whose cases are made as the server answers. The second is the first's read-backs, by role. */
export const EXAMINED_SUITES = ["answers", "round-trip"];

export function isAskedFor(id: string, { grep, ids }: Examination): boolean {
  return (grep?.some((text) => id.includes(text)) ?? true) && (ids?.includes(id) ?? true);
}
