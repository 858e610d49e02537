import type { ModelApiName } from "../../cases/format/model-transcript.ts";

export type ToolTest =
  | { namePattern: string }
  | { maxNameLength: number }
  | { maxDescriptionLength: number }
  | { maxTools: number }
  | { propertyPattern: string }
  | { notAtRoot: string[] }
  | { notInOpenApi: string[] }
  | { shape: Shape };

export type Shape =
  | "unique-names"
  | "object-root"
  | "root-properties"
  | "array-items"
  | "strict"
  | "one-schema-field"
  | "single-type"
  | "required-declared";

export type HistoryTest = "results-lead" | "calls-paired" | "results-counted" | "signature-returned";

interface ProviderRule {
  id: string;
  apis: ModelApiName[];
  /**
   * `warn` where the reports disagree or are old. A `cap` belongs to one provider, while many providers share its wire
   * format, so it warns unless it is asked for.
   */
  force: "refuse" | "warn" | "cap";
  /** Completes "The API wants ...". */
  wants: string;
  test: ToolTest | { history: HistoryTest };
  /** Mostly public reports that quote the API's answer, as `owner/repository#number` on GitHub. */
  sources: string[];
}

// The sources were last read in 2026-12. No live API was called.

export const API_TITLES: Record<ModelApiName, string> = {
  anthropic: "Anthropic Messages",
  responses: "OpenAI Responses",
  chat: "OpenAI Chat Completions",
  gemini: "Gemini",
};

export const PROVIDER_RULES: ProviderRule[] = [
  {
    id: "anthropic/name",
    apis: ["anthropic"],
    force: "refuse",
    wants: "tool names of 1 to 128 letters, digits, _ and -",
    test: { namePattern: "^[a-zA-Z0-9_-]{1,128}$" },
    sources: ["anthropics/claude-code#5835", "github/copilot-cli#2581"],
  },
  {
    id: "anthropic/name-length",
    apis: ["anthropic"],
    force: "warn",
    wants: "tool names of at most 64 characters",
    test: { maxNameLength: 64 },
    sources: ["anthropics/claude-code#985"],
  },
  {
    id: "anthropic/unique-names",
    apis: ["anthropic"],
    force: "refuse",
    wants: "unique tool names",
    test: { shape: "unique-names" },
    sources: ["ding113/claude-code-hub#366"],
  },
  {
    id: "anthropic/object-root",
    apis: ["anthropic"],
    force: "refuse",
    wants: "an input schema of type object",
    test: { shape: "object-root" },
    sources: ["anthropics/claude-code#40075"],
  },
  {
    id: "anthropic/root-keywords",
    apis: ["anthropic"],
    force: "refuse",
    wants: "no oneOf, anyOf or allOf at the root of a schema",
    test: { notAtRoot: ["oneOf", "anyOf", "allOf"] },
    sources: ["anthropics/claude-code#40075", "dearlordylord/huly-mcp#66"],
  },
  {
    id: "anthropic/property-keys",
    apis: ["anthropic"],
    force: "refuse",
    wants: "argument names of 1 to 64 letters, digits, _, . and -",
    test: { propertyPattern: "^[a-zA-Z0-9_.-]{1,64}$" },
    sources: ["anthropics/claude-code#79418"],
  },
  {
    id: "anthropic/results-first",
    apis: ["anthropic"],
    force: "refuse",
    wants: "a tool_result for each tool_use in the next message, ahead of any text",
    test: { history: "results-lead" },
    sources: ["https://platform.claude.com/docs/en/agents-and-tools/tool-use/handle-tool-calls"],
  },
  {
    id: "openai/name",
    apis: ["responses", "chat"],
    force: "refuse",
    wants: "tool names of letters, digits, _ and -",
    test: { namePattern: "^[a-zA-Z0-9_-]+$" },
    sources: ["openai/codex#8174"],
  },
  {
    id: "openai/name-length",
    apis: ["chat"],
    force: "refuse",
    wants: "tool names of at most 64 characters",
    test: { maxNameLength: 64 },
    sources: ["nanbingxyz/5ire#403"],
  },
  {
    id: "openai/tool-cap",
    apis: ["chat"],
    force: "cap",
    wants: "at most 128 tools",
    test: { maxTools: 128 },
    sources: ["openai/openai-openapi#76", "anomalyco/opencode#4909"],
  },
  {
    id: "openai/object-root",
    apis: ["responses", "chat"],
    force: "refuse",
    wants: "parameters of type object",
    test: { shape: "object-root" },
    sources: ["langchain-ai/langchainjs#9804"],
  },
  {
    id: "openai/root-keywords",
    apis: ["responses", "chat"],
    force: "refuse",
    wants: "no oneOf, anyOf, allOf, enum or not at the root of a schema",
    test: { notAtRoot: ["oneOf", "anyOf", "allOf", "enum", "not"] },
    sources: ["langchain-ai/langchainjs#9804"],
  },
  {
    id: "openai/array-items",
    apis: ["responses", "chat"],
    force: "refuse",
    wants: "items on every array schema",
    test: { shape: "array-items" },
    sources: ["spacelift-io/spacectl#402", "anomalyco/opencode#20273"],
  },
  {
    id: "openai/root-properties",
    apis: ["responses", "chat"],
    force: "refuse",
    wants: "properties on the root object",
    test: { shape: "root-properties" },
    sources: ["github/github-mcp-server#1548"],
  },
  {
    id: "openai/strict",
    apis: ["responses", "chat"],
    force: "refuse",
    wants: "every property required and additionalProperties false in a strict tool",
    test: { shape: "strict" },
    sources: ["cejor6/mcpconform profiles/openai.json"],
  },
  {
    id: "openai/description-length",
    apis: ["chat"],
    force: "warn",
    wants: "descriptions of at most 1,024 characters",
    test: { maxDescriptionLength: 1024 },
    sources: ["janwilmake/openapi-mcp-server#23"],
  },
  {
    id: "openai/results-next",
    apis: ["chat"],
    force: "refuse",
    wants: "a tool message for each tool call, straight after it",
    test: { history: "results-lead" },
    sources: ["agno-agi/agno#3105"],
  },
  {
    id: "openai/calls-paired",
    apis: ["responses"],
    force: "refuse",
    wants: "an output for each call, and a call for each output",
    test: { history: "calls-paired" },
    sources: ["openai/codex#93", "openai/codex#17630"],
  },
  {
    id: "gemini/name",
    apis: ["gemini"],
    force: "refuse",
    wants: "function names of at most 128 letters, digits, _, ., - and :, starting with a letter or _",
    test: { namePattern: "^[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}$" },
    sources: ["https://www.npmjs.com/package/@google/genai/v/2.32.0", "google-gemini/gemini-cli#4536"],
  },
  {
    id: "gemini/tool-cap",
    apis: ["gemini"],
    force: "cap",
    wants: "at most 512 function declarations",
    test: { maxTools: 512 },
    sources: ["google-gemini/gemini-cli#19083"],
  },
  {
    id: "gemini/complexity",
    apis: ["gemini"],
    force: "warn",
    wants: "a simpler catalog than one of 239 Ghidra tools, which it refused",
    test: { maxTools: 238 },
    sources: ["bethington/ghidra-mcp#440"],
  },
  {
    id: "gemini/one-schema-field",
    apis: ["gemini"],
    force: "refuse",
    wants: "parameters or parametersJsonSchema, not both",
    test: { shape: "one-schema-field" },
    sources: ["https://hexdocs.pm/geminix"],
  },
  {
    id: "gemini/single-type",
    apis: ["gemini"],
    force: "refuse",
    wants: "one type, neither a list nor empty, throughout parameters",
    test: { shape: "single-type" },
    sources: ["zed-industries/zed#44875", "zereight/gitlab-mcp#166"],
  },
  {
    id: "gemini/required-declared",
    apis: ["gemini"],
    force: "refuse",
    wants: "every required name declared as a property",
    test: { shape: "required-declared" },
    sources: ["anomalyco/opencode#3140"],
  },
  {
    id: "gemini/keywords",
    apis: ["gemini"],
    force: "warn",
    wants: "no $ref, $defs, anyOf, allOf, additionalProperties or default in parameters",
    test: { notInOpenApi: ["$ref", "$defs", "anyOf", "allOf", "additionalProperties", "default"] },
    sources: ["google-gemini/gemini-cli#22210", "cejor6/mcpconform profiles/gemini.json"],
  },
  {
    id: "gemini/results-counted",
    apis: ["gemini"],
    force: "refuse",
    wants: "as many function responses in a turn as the turn before had calls",
    test: { history: "results-counted" },
    sources: ["google-gemini/gemini-cli#16984"],
  },
  {
    id: "gemini/thought-signature",
    apis: ["gemini"],
    force: "refuse",
    wants: "the thoughtSignature back on a function call, from Gemini 3 on",
    test: { history: "signature-returned" },
    sources: ["envoyproxy/ai-gateway#2366"],
  },
];
