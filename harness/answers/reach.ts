// Which operations the suite may call. Outside a sandbox, what is not known to be harmless is not called.

import { effectOfVerb, PLAIN_READS } from "../../cases/format/effects.ts";
import type { Values } from "./operations.ts";
import type { Program } from "./program.ts";
import { type Bound, isHandle, isRead, placesAmong, takes, termsOf } from "./roles.ts";
import { type Gap, notAllowed, type Venue } from "./venue.ts";

/** It reads, by its hint or its name, and nothing says otherwise. */
export function isSureRead({ words, hint, role, isSure }: Bound): boolean {
  if (hint !== undefined && hint !== "read") return false;
  // To disassemble at an address can be to create code.
  if (role === "disassemble") return hint === "read" || termsOf(words).includes("function");
  // A name with no verb, such as `comment`, may be that of a write.
  const hasVerb = role === "decompile" || words.some((word) => effectOfVerb(word) === "read");
  if (isRead(role)) return hint === "read" || (hasVerb && isSure === true);
  const isContradicted = words.some(
    (word) => (effectOfVerb(word) ?? "read") !== "read" || /^(and|or|then)$/.test(word),
  );
  return !isContradicted && !role && (hint === "read" || words.some((word) => PLAIN_READS.split(" ").includes(word)));
}

/** It adds something to one function, such as a tag. */
export function decorates({ words, role, params }: Bound): boolean {
  const terms = termsOf(words);
  return (
    !role && terms.includes("add") && terms.includes("tag") && placesAmong(params).some((place) => !("name" in place))
  );
}

/** Why an operation is not called here, if it is not. */
export function refusalOf(
  operation: Bound,
  { venue, program, values }: { venue: Venue; program: Program; values: Values },
): Gap | undefined {
  const { reach, isOwn, routeOf } = venue;
  const { role, skip, tool } = operation;
  if (skip) return { cause: "case", reason: skip };
  if (reach === "everything") return undefined;
  const route = routeOf(tool.name);
  if (route ? route.effect === "read" && !route.effect_unsure : isSureRead(operation)) return undefined;
  if (role === "open" || role === "analyze") {
    // A server that already runs has a project of the user's.
    if (isOwn && reach !== "reads") return undefined;
    return notAllowed(
      isOwn ? "it opens a program, which without a sandbox needs --allow-writes" : "it is called only in a sandbox",
    );
  }
  const isUndone = role !== undefined && role !== "save" && role !== "close";
  if (!isUndone && !(decorates(operation) && reach === "deletions"))
    return notAllowed("it is not known to be a read or a change that can be undone, so it is called only in a sandbox");
  if (reach === "reads") return notAllowed("it may change the program, which without a sandbox needs --allow-writes");
  if (!program.file) return notAllowed("it would change a program that is not the fixture");
  if (values.program !== undefined && !(role ? takes(operation, "program") : operation.params.some(isHandle)))
    return notAllowed("it cannot name the fixture, so it may change another program that is open");
  return (role === "delete-function" || role === "add-function") && reach !== "deletions"
    ? notAllowed("a function has to be deleted for it, which needs --allow-destructive")
    : undefined;
}
