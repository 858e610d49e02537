import { type Static, type TObject, Type } from "@sinclair/typebox";
import { InputError } from "./io/input-error.ts";
import { closed } from "./schema-parts.ts";

/** What a kept piece becomes when the result, as the model was shown it, does not hold it. */
export const NOT_SHOWN = "NOT_SHOWN";

const PLACEHOLDER = /\{\{(\w+)\}\}/g;

const Keep = Type.Record(Type.String({ pattern: "^\\w+$" }), Type.String(), {
  additionalProperties: false,
  description: "Regular expressions, by name. The first group of each, or its whole match, is {{NAME}} in later steps.",
});

const ScriptedCall = closed({
  call: Type.String({ minLength: 1, description: "A tool, by the server's own name for it. In a case, also a route." }),
  args: Type.Optional(Type.Record(Type.String(), Type.Unknown())),
  keep: Type.Optional(Keep),
  force: Type.Optional(Type.Boolean({ description: "Call the tool even if the agent did not offer it." })),
  deferred: Type.Optional(
    Type.Boolean({
      description: "Call it through the agent's tool for unlisted ones: Codex's exec, Qwen's tool_call.",
    }),
  ),
  own: Type.Optional(
    closed(
      {
        namespace: Type.Optional(Type.String()),
        input: Type.Optional(Type.String({ description: "For a tool that takes free text." })),
      },
      { description: "The tool is not the server's, and `call` is the agent's name for it. It is always called." },
    ),
  ),
});
export type ScriptedCall = Static<typeof ScriptedCall>;

const actions = [
  ScriptedCall,
  closed({ parallel: Type.Array(ScriptedCall, { minItems: 1, description: "Calls made in one turn." }) }),
  closed({
    shell: Type.String({ description: "A command for the agent's shell tool." }),
    escalated: Type.Optional(Type.Literal(true, { description: "Ask to run it outside the agent's own sandbox." })),
    keep: Type.Optional(Keep),
  }),
  closed({ pause: Type.Integer({ minimum: 0, maximum: 600_000, description: "Milliseconds to think." }) }),
  closed({
    offered: Type.Literal("every-tool", { description: "Look for each of the server's tools, and call none." }),
  }),
  closed({ finish: Type.String({ description: "The final answer. A script that runs out of steps says Done." }) }),
] as const;

/** A union whose members are told apart by their required key, so that an error is about the one that was meant. */
function stepOf<Members extends TObject[]>(...members: Members) {
  const keys = members.flatMap(({ required = [] }) => required);
  return Type.Unsafe<Static<Members[number]>>({
    type: "object",
    oneOf: keys.map((key) => ({ required: [key] })),
    dependencies: Object.fromEntries(keys.map((key, index) => [key, members[index]])),
    errorText: `must have exactly one of: ${keys.join(", ")}`,
  });
}

const ScriptStep = stepOf(
  ...actions,
  closed({
    delegate: Type.Array(stepOf(...actions), { description: "The steps of a sub-agent." }),
    to: Type.Optional(Type.String({ description: "Its type. Default: the general one." })),
  }),
);

export const ModelScript = Type.Array(ScriptStep, { description: "What the model does, one step a turn." });
export type ModelScript = Static<typeof ModelScript>;

/** Every step that calls one of the server's tools, a sub-agent's included, in order. */
export function scriptedCalls(script: ModelScript): ScriptedCall[] {
  return script.flatMap((step) => {
    if ("delegate" in step) return scriptedCalls(step.delegate);
    const calls = "parallel" in step ? step.parallel : "call" in step ? [step] : [];
    return calls.filter(({ own }) => !own);
  });
}

export function keptPiece(pattern: string, result: string): string {
  const match = new RegExp(pattern).exec(result);
  return match?.[1] ?? match?.[0] ?? NOT_SHOWN;
}

/** Replaces each `{{NAME}}` in the strings of a value. */
export function fillPlaceholders<Value>(value: Value, piece: (name: string) => string): Value {
  return JSON.parse(JSON.stringify(value), (_key, child) =>
    typeof child === "string" ? child.replace(PLACEHOLDER, (_match, name) => piece(name)) : child,
  );
}

/** Refuses what the schema cannot: a broken pattern, a piece that no earlier step keeps, a step after the end. */
export function checkScript(script: ModelScript, source: string, kept = new Set<string>()): void {
  for (const [index, step] of script.entries()) {
    const refuse = (problem: string): never => {
      throw new InputError(`${source}: step ${index + 1} ${problem}`);
    };
    if ("finish" in step && index < script.length - 1) refuse("finishes, so the steps after it would never run.");
    if ("delegate" in step) {
      checkScript(step.delegate, `${source}: sub-agent of step ${index + 1}`, kept);
      continue;
    }
    fillPlaceholders(step, (name) =>
      kept.has(name) ? name : refuse(`uses {{${name}}}, which no earlier step keeps.`),
    );
    for (const action of "parallel" in step ? step.parallel : [step]) {
      for (const [name, pattern] of Object.entries(("keep" in action && action.keep) || {})) {
        try {
          new RegExp(pattern);
        } catch (error) {
          refuse(`keeps ${name} by a broken pattern. ${(error as Error).message}`);
        }
        kept.add(name);
      }
    }
  }
}
