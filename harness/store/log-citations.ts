import { MIB } from "../../cases/format/io/limits.ts";
import type { LogLine } from "../../cases/format/read-log.ts";
import { describeListing } from "../../reports/html/finding-view.ts";
import type { CitedLine, Definition, StoredPart } from "../../reports/html/page-data.ts";
import type { CaseResult, Status } from "../../reports/results.ts";
import { definitionOf, Listings } from "./log-listings.ts";
import { storedPart } from "./log-rows.ts";

const DEFINITION_CHARS_FOR_A_STATUS = 2 * MIB;

export function citedLines({ findings }: CaseResult): number[] {
  return findings.flatMap(({ logLines }) => logLines.map(({ line }) => line));
}

/** What lies behind the lines of one log that findings cite: a stored message, or the definitions of tools. */
export class Citations {
  readonly #folder: string;
  readonly #file: string;
  readonly #cited: Set<number>;
  readonly #used: Map<Status, number>;
  readonly #listings: Listings;
  readonly #stored = new Map<number, StoredPart>();

  /** `used` counts the characters of definitions over all logs of a run. */
  constructor(folder: string, logFile: string, cited: Set<number>, used: Map<Status, number>) {
    this.#folder = folder;
    this.#file = logFile;
    this.#cited = cited;
    this.#used = used;
    this.#listings = new Listings(logFile);
  }

  note(line: LogLine): void {
    if (this.#cited.size > 0) this.#listings.note(line);
    if (line.stored && this.#cited.has(line.seq)) {
      this.#stored.set(line.seq, storedPart(this.#folder, this.#file, line.stored));
    }
  }

  /** What stands for a cited list of tools in a timeline. */
  rowText(line: number): { text: string } | undefined {
    const { length } = this.#cited.has(line) ? this.#listings.toolsAt(line) : [];
    return length > 0 ? { text: describeListing(length) } : undefined;
  }

  of(result: CaseResult): Map<number, CitedLine> {
    const named = new Set(result.findings.flatMap(({ tools }) => tools));
    const lines = [...new Set(citedLines(result))].map((line): [number, CitedLine] => {
      const tools = this.#listings.toolsAt(line);
      const definitions = tools
        .filter(({ name }) => named.has(name))
        .map((tool): [string, Definition] => [tool.name, definitionOf(tool)])
        .filter((definition) => this.#takeRoom(result.status, JSON.stringify(definition).length));
      const listing = tools.length > 0 ? { size: tools.length, definitions } : undefined;
      return [line, { stored: this.#stored.get(line), listing }];
    });
    return new Map(lines);
  }

  #takeRoom(status: Status, chars: number): boolean {
    const spent = (this.#used.get(status) ?? 0) + chars;
    if (spent <= DEFINITION_CHARS_FOR_A_STATUS) this.#used.set(status, spent);
    return spent <= DEFINITION_CHARS_FOR_A_STATUS;
  }
}
