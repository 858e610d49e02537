import { type TSchema, Type } from "@sinclair/typebox";
import { validated } from "../../cases/format/io/validate.ts";
import { closed } from "../../cases/format/schema-parts.ts";

export const Port = Type.Integer({ minimum: 0, maximum: 65535 });

/** Checks an argument as a file would be, since vitest runs a test whatever its types say. */
export function argumentCheck(name: string, schema: TSchema): (callee: string, value: unknown) => void {
  const named = closed({ [name]: schema });
  return (callee, value) => void validated(named, { [name]: value }, () => callee);
}
