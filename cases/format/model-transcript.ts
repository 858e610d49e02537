export const MODEL_APIS = ["anthropic", "responses", "chat", "gemini"] as const;
export type ModelApiName = (typeof MODEL_APIS)[number];

/** A request, or a catalog, breaks a rule of a model API. */
export interface RuleBreach {
  rule: string;
  /** Whether the request is answered with 400. A doubtful rule only warns. */
  refused: boolean;
  /** `tools` is about what was offered; `history` is about how the agent replayed the conversation. */
  about: "tools" | "history";
  message: string;
  /** The tools at fault, by the names in the request. */
  tools: string[];
}

/** What the fake model saw and did. It explains a verdict, and can make one inconclusive, but never passes a case. */
export type ModelEvent =
  | { kind: "turn"; conversation: string; api: ModelApiName; tools: number }
  /** `tool` is the server's name, or `shell`, `delegate` or `own` for the agent's own; `as` is the name that was sent. */
  | { kind: "issued"; conversation: string; id: string; tool: string; as: string; args: Record<string, unknown> }
  | { kind: "result"; conversation: string; id: string; characters: number; text: string }
  /** Tools that the conversation had not been offered before, other than the server's. */
  | { kind: "offered"; conversation: string; tools: string[] }
  | { kind: "not-offered"; conversation: string; tool: string }
  | { kind: "finished"; conversation: string }
  | { kind: "side-request"; path: string; answered: boolean }
  | ({ kind: "breach" } & RuleBreach)
  | { kind: "unexpected"; message: string };

export const MAIN_CONVERSATION = "main";
