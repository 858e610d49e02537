// Values and log lines as a finding shows them: the part that matters, and not just the start.

import { isRecord } from "../../../cases/format/io/json.ts";
import type { Logged } from "../../../cases/format/log.ts";
import { argumentSchemas, type ListedTool, listedTools } from "../../../cases/format/tool-map.ts";
import { counted, shortened } from "../../../reports/plain-text.ts";

const SHOWN_CHARS = 240;
const CONTEXT_CHARS = 60;
const SHARED_START_CHARS = 150;
/** Enough for who sent a call, and to which tool or route. */
const HEAD_CHARS = 90;
const NAMING_CHARS = 400;

export function show(value: unknown): string {
  return value === undefined ? "nothing" : clip(JSON.stringify(typeof value === "string" ? clip(value) : value));
}

/** For `received`, which a baseline holds in full. It is clipped where it is shown. */
export function showWhole(value: unknown): string {
  return JSON.stringify(value) ?? "nothing";
}

export function clip(text: string): string {
  return text.length <= SHOWN_CHARS ? text : `${text.slice(0, SHOWN_CHARS)}… (${text.length} characters)`;
}

/** A long line, with a cut before the first argument or field that the finding names if that would be out of sight. */
export function excerptOf(
  line: string,
  { expected = "", received = "" }: { expected?: string; received?: string },
): string {
  if (line.length <= SHOWN_CHARS) return line;
  const words = [expected, received].flatMap(
    (text) =>
      text
        .slice(0, NAMING_CHARS)
        .replaceAll("\\n", " ")
        .match(/[\w-]+/g) ?? [],
  );
  // The tool's own "name" comes before its arguments.
  const from = line.startsWith("client") ? line.indexOf('"arguments":') + 1 : 0;
  const rest = line.slice(from);
  const places = [...new Set(words)].map((word) => rest.search(new RegExp(`(?<=[{,])"${word}":|(?<=[?&])${word}=`)));
  const at = from + (places.find((place) => place >= 0) ?? 0);
  if (at < SHOWN_CHARS - CONTEXT_CHARS * 2) return clip(line);
  const part = shortened(line.slice(at), SHOWN_CHARS - HEAD_CHARS);
  return `${shortened(line, HEAD_CHARS)} ${part} (${line.length} characters)`;
}

export function describeEvent(event: Logged): string {
  return [partiesOf(event)?.join(" → "), contentOf(event)].filter(Boolean).join("  ");
}

export function partiesOf(event: Logged): [from: string, to: string] | undefined {
  if (event.kind === "request") return ["server", `plugin ${event.backend}`];
  if (event.kind === "reply") return [`plugin ${event.backend}`, "server"];
  const from = event.kind === "http" ? "client" : event.kind === "junk" ? "server" : "from" in event && event.from;
  return from ? [from, from === "client" ? "server" : "client"] : undefined;
}

export function contentOf(event: Logged): string {
  if (event.kind === "frame" || event.kind === "junk") return event.text;
  if (event.kind === "reply") return `${event.fault ?? event.status} (${event.source}) ${event.text}`;
  if (event.kind === "http")
    return `HTTP ${event.method} ${JSON.stringify(event.requestHeaders)}: ${event.status ?? event.error}`;
  if (event.kind === "request")
    return `${event.method} ${event.url}${Object.keys(event.body).length > 0 ? ` ${JSON.stringify(event.body)}` : ""}`;
  if (event.kind === "mcp") {
    const { method, params, result, error } = event.message;
    return [method, JSON.stringify(params ?? result ?? error)].filter(Boolean).join(" ");
  }
  const { seq: _seq, ms: _ms, kind, ...fields } = event;
  return `${kind} ${JSON.stringify(fields)}`;
}

/** Undefined where the line's usual description will do. `expected` may name the argument in question. */
export function focusedLine(
  event: Logged,
  { tool, expected = "" }: { tool?: string | undefined; expected?: string },
): string | undefined {
  if (event.kind === "deadline") return `step ${event.index + 1} had not finished after ${event.seconds} s`;
  if (event.kind === "exit") return `the server ended with ${event.error ?? event.signal ?? `status ${event.code}`}`;
  if (event.kind === "setup-failed") return `the server did not ${event.stage}: ${event.reason}`;
  const result = event.kind === "mcp" && event.from === "server" && event.message.result;
  if (!isRecord(result)) return undefined;
  if (Array.isArray(result.tools)) {
    const tools = listedTools(result);
    const own = tools.find(({ name }) => name === tool);
    const what = own ? `among them ${JSON.stringify(partOf(own, expected))}` : tool && `none of them ${tool}`;
    return `server → client  a list of ${counted(tools.length, "tool")}${what ? `, ${what}` : ""}`;
  }
  const [block, ...others] = Array.isArray(result.content) ? result.content : [];
  const isPlain = isRecord(block) && typeof block.text === "string" && others.length === 0;
  return isPlain ? `server → client  ${result.isError === true ? "error result" : "result"}: ${block.text}` : undefined;
}

function partOf(tool: ListedTool, expected: string): object {
  const words = expected.split(/[^\w-]+/);
  const named = [...argumentSchemas(tool)].filter(([name]) => words.includes(name));
  const { name, description, inputSchema, outputSchema } = tool;
  if (named.length > 0) return { name, arguments: Object.fromEntries(named) };
  if (words.includes("outputSchema")) return { name, outputSchema };
  return words.includes("text") ? { name, description } : { name, inputSchema, description };
}

/** Two long values that begin alike, each with what it is the value of, from just before the place where they part. */
export function fromDifference(expected: string | undefined, received: string | undefined): (string | undefined)[] {
  let at = 0;
  while (expected && received && at < expected.length && expected[at] === received[at]) at++;
  if (at < SHARED_START_CHARS) return [expected, received];
  const from = at - CONTEXT_CHARS;
  const [subject = ""] = /^[\w .-]{1,60}: /.exec(expected ?? "") ?? [];
  return [expected, received].map((text) => `${subject}(from character ${from + 1}) …${text?.slice(from)}`);
}
