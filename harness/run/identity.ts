import { InputError } from "../../cases/format/input-error.ts";
import { serverInfoIn } from "../../cases/format/mcp.ts";
import type { Target } from "../../cases/format/target.ts";
import { show } from "../judge/finding.ts";

/** A fake of a private protocol is true to some versions only. On any other, a verdict would mean nothing. */
export function refusalOf({ name, versions }: Target, greeting: unknown): InputError | undefined {
  const info = serverInfoIn(greeting) ?? {};
  if (!versions || versions.some((version) => version === info.version)) return undefined;
  const stated = info.version === undefined ? "states no version" : `is ${show(info.name)} ${show(info.version)}`;
  return new InputError(
    `The server ${stated}, and the target ${name} has a profile only for ${versions.join(", ")}. No tool was called. ` +
      'Test that version or, if yours treats its backend alike, list it under "versions" in a target that extends this one.',
  );
}
