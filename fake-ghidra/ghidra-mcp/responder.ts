import { type Contract, type Operation, servedRoutes } from "../../cases/format/contract.ts";
import type { Profile } from "../../cases/format/vocabulary.ts";
import { DEFAULT_PROJECT } from "../../cases/format/vocabulary.ts";
import type { Answer, Dialect, Inspection, RequestBody, RequestHead } from "../http/dialect.ts";
import { refusal } from "../http/dialect.ts";
import { rejection, toolAnswer } from "./answers.ts";
import { instanceInfoText, schemaText } from "./discovery.ts";
import { Replayer } from "./replay.ts";
import { inspect } from "./rules/inspect.ts";
import { INSTANCE_INFO_PATH, RouteTable, SCHEMA_PATH } from "./rules/routes.ts";

export interface ResponderOptions {
  profile: Profile;
  contract: Contract;
  /** Log violations, but answer as the real plugin does. */
  lenient?: boolean;
  token?: string;
  /** For /mcp/instance_info. Default `sample`; an empty name leaves the key out. */
  project?: string;
  pid?: number;
  /** Served as they are at the start of /mcp/schema's list, and not routed. */
  extraSchemaEntries?: unknown[];
}

/** The ghidra-mcp plugin's way of reading requests and answering them. */
export class Responder implements Dialect {
  readonly #table: RouteTable;
  readonly #options: ResponderOptions;
  readonly #tcpPort: () => number | undefined;
  readonly #replayer: Replayer;
  #schema: string | undefined;

  constructor(options: ResponderOptions, tcpPort: () => number | undefined) {
    this.#options = options;
    this.#tcpPort = tcpPort;
    this.#table = new RouteTable(options.contract, options.profile);
    this.#replayer = new Replayer(options.contract, options.profile);
  }

  inspect(head: RequestHead, body: RequestBody): Inspection {
    return inspect(head, body, this.#table, this.#options.token);
  }

  routeToRun({ outcome, violations }: Inspection): Operation | undefined {
    return typeof outcome !== "string" && (this.#options.lenient || violations.length === 0) ? outcome : undefined;
  }

  turnAway({ outcome, violations }: Inspection): Answer {
    const { lenient, profile } = this.#options;
    return lenient && typeof outcome === "string" ? rejection(outcome, profile) : refusal(violations);
  }

  /** The real socket server closes the connection on a request that it cannot parse. */
  hangsUpOn({ outcome }: Inspection): boolean {
    return outcome === "bad-request" && this.#options.profile === "socket" && this.#options.lenient === true;
  }

  ordinaryAnswer(route: Operation, inspection: Inspection): Answer {
    const { profile, contract, extraSchemaEntries, project = DEFAULT_PROJECT, pid } = this.#options;
    if (route.path === INSTANCE_INFO_PATH) {
      return toolAnswer(this.#table.rules, "synthetic", instanceInfoText(project, pid ?? process.pid, this.#tcpPort()));
    }
    if (route.path !== SCHEMA_PATH) return this.#replayer.answer(route, inspection);
    this.#schema ??= schemaText(servedRoutes(contract.routes, profile), extraSchemaEntries ?? []);
    return toolAnswer(this.#table.rules, "synthetic", this.#schema);
  }
}
