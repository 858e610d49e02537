// The parts of OpenAPI 3 that a contract is written as.

export const HTTP_METHODS = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"] as const;

export const MEDIA_TYPES = {
  json: "application/json",
  form: "application/x-www-form-urlencoded",
  text: "text/plain",
} as const;

export type Schema = Record<string, unknown>;

export interface ParameterObject {
  name: string;
  in: string;
  required?: boolean;
  description?: string;
  style?: string;
  explode?: boolean;
  schema?: Schema;
  "x-ignored"?: boolean;
}

export type Content = Record<
  string,
  { schema?: Schema; example?: unknown; examples?: Record<string, { value?: unknown }> }
>;

export interface Served {
  servers?: { url: string; variables?: Record<string, { default: string }> }[];
}

export interface OperationObject extends Served {
  "x-effect"?: unknown;
  "x-effect-unsure"?: unknown;
  summary?: string;
  parameters?: ParameterObject[];
  requestBody?: { content: Content };
  responses?: Record<string, { description?: string; content?: Content }>;
}

export type PathItem = Served & { parameters?: ParameterObject[] } & Partial<
    Record<(typeof HTTP_METHODS)[number], OperationObject>
  >;
