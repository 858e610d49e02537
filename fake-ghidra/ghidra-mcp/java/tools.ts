// Reads the @McpTool annotations from which the plugin makes its schema, for a checkout that has no snapshot of that.

import { basename } from "node:path";
import type { Operation, Param } from "../../../cases/format/contract.ts";
import { parseJson } from "../../../cases/format/io/json.ts";
import { errorAt, type Source } from "../../contract/files.ts";
import { JAVA_LITERAL } from "./source.ts";

type Tool = Pick<Operation, "path" | "description" | "category" | "params"> & { method: "GET" | "POST" };
type Elements = (name: string) => string | undefined;

const TOKEN = new RegExp(String.raw`${JAVA_LITERAL.source}|[@\w.]+|\S`, "g");
const CONSTANT = new RegExp(String.raw`\bfinal\s+\w+\s+([A-Z]\w*)\s*=((?:${JAVA_LITERAL.source}|[^;"'])+);`, "g");
const REMEDY =
  "Record the plugin with `contract record` and give that folder as --contract, or give --contract embedded.";
const TYPES: [RegExp, string][] = [
  [/^(int|Integer|long|Long)$/, "integer"],
  [/^[bB]oolean$/, "boolean"],
  [/^[dD]ouble$/, "number"],
  [/^Map$/, "object"],
  [/^List$/, "array"],
  [/^Object$/, "any"],
];

export function annotatedTools(java: Source[]): Tool[] {
  const everywhere = constantsIn(java);
  return java.flatMap((source) => {
    const { file, text } = source;
    const constants = new Map([...everywhere, ...constantsIn([source])]);
    const found = text.includes("@McpTool") ? [...text.matchAll(TOKEN)] : [];
    const tokens = found.map(([token]) => token);
    const groupAt = tokens.indexOf("@McpToolGroup");
    const group = groupAt < 0 ? undefined : elementsOf(listAt(tokens, groupAt + 1).items, constants)("value");

    return found.flatMap(({ 0: token, index: offset }, at): Tool[] => {
      if (token !== "@McpTool") return [];
      const unreadable = (what: string) => errorAt(source, offset, `the harness cannot read ${what}`, REMEDY);
      const annotation = listAt(tokens, at + 1);
      const element = elementsOf(annotation.items, constants);
      const [path, method] = [element("path") ?? element("value"), element("method") ?? "GET"];
      if (!path?.startsWith("/") || (method !== "GET" && method !== "POST")) throw unreadable("this tool's route");
      let open = tokens.indexOf("(", annotation.end);
      while (tokens[open - 1]?.startsWith("@")) open = tokens.indexOf("(", listAt(tokens, open).end);

      const params = listAt(tokens, open).items.flatMap((declaration) => {
        const paramAt = declaration.indexOf("@Param");
        if (paramAt < 0) return [];
        const param = paramOf(declaration, paramAt, constants);
        if (!param) throw unreadable(`a parameter of ${path}`);
        return [param];
      });
      const description = element("description");
      const ofClass = basename(file, ".java")
        .toLowerCase()
        .replace(/service$/, "");
      return [
        {
          path,
          method,
          category: element("category") || group || ofClass,
          ...(description && { description }),
          params,
        },
      ];
    });
  });
}

function paramOf(declaration: string[], at: number, constants: Map<string, string[]>): Param | undefined {
  const { items, end } = listAt(declaration, at + 1);
  const element = elementsOf(items, constants);
  const [name, source = "query"] = [element("value"), element("source")?.toLowerCase()];
  if (name === undefined || (source !== "query" && source !== "body")) return undefined;
  const javaType =
    declaration
      .slice(end)
      .find((token) => token !== "final")
      ?.replace(/.*\./, "") ?? "";
  const [fallback, description, param_type] = ["defaultValue", "description", "paramType"].map(element);
  const isOptional = items.some(([key]) => key === "defaultValue") || element("optional") === "true";
  return {
    name,
    type:
      TYPES.find(([pattern]) => pattern.test(javaType))?.[1] ?? (element("fieldsJson") === "true" ? "json" : "string"),
    source,
    required: !isOptional && element("required") !== "false",
    ...(fallback !== undefined && { default: fallback }),
    ...(description && { description }),
    ...(param_type && { param_type }),
    ...(element("allowEmpty") === "true" && { allow_empty: true }),
    ...aliasesOf(items, constants),
  };
}

function aliasesOf(items: string[][], constants: Map<string, string[]>): Pick<Param, "aliases"> {
  const written = items.find(([key]) => key === "aliases")?.slice(2) ?? [];
  const aliases = (written[0] === "{" ? listAt(written, 0).items : [written]).flatMap(
    (each) => textOf(each, constants) || [],
  );
  return aliases.length > 0 ? { aliases } : {};
}

/** The items between the bracket at `open` and its partner, and the place after that. */
function listAt(tokens: string[], open: number): { items: string[][]; end: number } {
  const items: string[][] = [[]];
  let [at, depth] = [open + 1, 1];
  for (; at < tokens.length; at++) {
    const token = tokens[at] ?? "";
    depth += "({<".includes(token) ? 1 : ")}>".includes(token) ? -1 : 0;
    if (depth === 0) break;
    if (depth === 1 && token === ",") items.push([]);
    else items.at(-1)?.push(token);
  }
  return { items, end: at + 1 };
}

function elementsOf(items: string[][], constants: Map<string, string[]>): Elements {
  const written = new Map(items.map((item) => (item[1] === "=" ? [item[0], item.slice(2)] : ["value", item])));
  return (name) => textOf(written.get(name) ?? [], constants);
}

function constantsIn(java: Source[]): Map<string, string[]> {
  const found = java.flatMap(({ text }) => [...text.matchAll(CONSTANT)]);
  return new Map(found.map(([, name = "", value = ""]) => [name, value.match(TOKEN) ?? []]));
}

/** The value of literals, constants and the names of an enum, joined with `+`. Undefined for any other expression. */
function textOf(tokens: string[], constants: Map<string, string[]>, depth = 0): string | undefined {
  const parts = tokens.map((token, at) => {
    if (at % 2 === 1) return token === "+" ? "" : undefined;
    if (token.startsWith('"""')) return token.slice(3, -3).trim().replace(/\s+/g, " ");
    if (token.startsWith('"')) return String(parseJson(token) ?? token.slice(1, -1));
    if (/^(true|false|\d+(\.\d+)?)$/.test(token)) return token;
    const name = token.replace(/.*\./, "");
    if (/^(GET|POST|QUERY|BODY)$/.test(name)) return name;
    return depth < 3 ? textOf(constants.get(name) ?? [], constants, depth + 1) : undefined;
  });
  return parts.length === 0 || parts.includes(undefined) ? undefined : parts.join("");
}
