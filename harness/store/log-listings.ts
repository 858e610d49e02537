// A finding about the catalog cites a line that lists every tool. The page shows the tools that the finding names.

import { isRecord } from "../../cases/format/io/json.ts";
import { MIB } from "../../cases/format/io/limits.ts";
import { type LogLine, readStored } from "../../cases/format/read-log.ts";
import { argumentSchemas, type ListedTool, listedTools } from "../../cases/format/tool-map.ts";
import type { Definition } from "../../reports/html/page-data.ts";

const MAX_LISTING_BYTES = 16 * MIB;

/** A stored message keeps its id out of its line, so each of the next few may be the answer. */
const MAX_CANDIDATES = 8;

/** One request for `tools/list`, and the lines that may answer it. */
interface Page {
  id: unknown;
  candidates: Extract<LogLine, { kind: "mcp" }>[];
}

/** The answers to `tools/list` in one log. */
export class Listings {
  readonly #file: string;
  /** By connection, the pages of its latest listing. */
  readonly #latest = new Map<string, Page[]>();
  readonly #byLine = new Map<number, Page[]>();

  constructor(logFile: string) {
    this.#file = logFile;
  }

  note(line: LogLine): void {
    if (line.kind !== "mcp") return;
    const pages = this.#latest.get(line.connection) ?? [];
    if (line.from === "client") {
      if (line.stored || line.message.method !== "tools/list") return;
      const { id, params } = line.message;
      const listing = isRecord(params) && params.cursor !== undefined ? pages : [];
      listing.push({ id, candidates: [] });
      this.#latest.set(line.connection, listing);
      return;
    }
    const page = pages.at(-1);
    if (!page || page.candidates.length >= MAX_CANDIDATES || (!line.stored && line.message.id !== page.id)) return;
    page.candidates.push(line);
    this.#byLine.set(line.seq, pages);
  }

  /** The tools on every page of the listing that has this line. Empty for any other line. */
  toolsAt(line: number): ListedTool[] {
    const answers = (this.#byLine.get(line) ?? []).flatMap((page) => this.#answerTo(page) ?? []);
    return answers.some((answer) => answer.line === line) ? answers.flatMap(({ tools }) => tools) : [];
  }

  #answerTo({ id, candidates }: Page): { line: number; tools: ListedTool[] } | undefined {
    for (const { seq, stored, message: inline } of candidates) {
      if (stored && stored.bytes > MAX_LISTING_BYTES) continue;
      const message = stored ? readStored(this.#file, stored) : inline;
      if (isRecord(message) && message.id === id && !message.method) {
        return { line: seq, tools: listedTools(message.result) };
      }
    }
    return undefined;
  }
}

/** A row for each field, and one for each argument. */
export function definitionOf(tool: ListedTool): Definition {
  const { name: _, inputSchema, ...fields } = tool;
  const schemas = [...argumentSchemas(tool)];
  const { properties: __, ...rest } = isRecord(inputSchema) ? inputSchema : {};
  const parts = { inputSchema: schemas.length > 0 ? rest : inputSchema, ...fields };
  const rows = (entries: [string, unknown][]) =>
    entries.map(([name, value]): [string, string] => [name, JSON.stringify(value) ?? "nothing"]);
  return { arguments: rows(schemas), fields: rows(Object.entries(parts)) };
}
