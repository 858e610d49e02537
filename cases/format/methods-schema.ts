import { type Static, Type } from "@sinclair/typebox";
import { closed } from "./schema-parts.ts";

const Methods = Type.Optional(Type.Array(Type.String()));

export const OperationsSchema = closed(
  {
    selector: Type.String({ description: "The argument that names the operation." }),
    params: Type.String({ description: "The argument that holds its parameters." }),
    result: Type.String({ description: "The key of its result in the tool's." }),
    groups: Type.Optional(
      Type.Record(Type.String(), Type.String(), {
        description: "For a method GROUP.NAME whose tool is not GROUP: TOOL, or TOOL/PART for the operation PART.NAME.",
      }),
    ),
    withoutTool: Methods,
    batch: Type.Optional(
      closed(
        { method: Type.String(), refuses: Type.Array(Type.String()) },
        { description: "The method that runs `items` of { id, method, arguments }, and those that it will not run." },
      ),
    ),
    effects: closed(
      { read: Methods, write: Methods, destructive: Methods, session: Methods },
      { description: "Every method, by what it does. One that holds others, as a batch does, also counts as those." },
    ),
  },
  { description: "For a server whose tools each offer several methods, some of which read and some write." },
);

export type Operations = Static<typeof OperationsSchema>;
