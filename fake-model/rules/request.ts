/** A request to any model API, reduced to what the rules and the script need. */
export interface ModelRequest {
  model: string;
  stream: boolean;
  tools: OfferedTool[];
  history: Turn[];
}

/** How the model names a tool. Only the Responses API has namespaces. */
export interface ToolAddress {
  name: string;
  namespace?: string;
}

export interface OfferedTool extends ToolAddress {
  description?: string;
  /** Absent for a tool that takes no JSON arguments, or whose schema the provider holds. */
  schema?: unknown;
  strict?: boolean;
  /** Gemini's `parameters`, an OpenAPI subset. Its `parametersJsonSchema` is `schema`. */
  openApiSchema?: unknown;
}

export interface Turn {
  role: "user" | "model";
  parts: Part[];
}

export type Part =
  | { kind: "text"; text: string }
  | { kind: "call"; id?: string; signed?: boolean }
  | { kind: "result"; id?: string; text: string };

export function partsOf<Kind extends Part["kind"]>(turns: Turn[], kind: Kind): Extract<Part, { kind: Kind }>[] {
  return turns.flatMap((turn) =>
    turn.parts.filter((part): part is Extract<Part, { kind: Kind }> => part.kind === kind),
  );
}

export function fullName({ name, namespace }: ToolAddress): string {
  return namespace ? `${namespace}.${name}` : name;
}
