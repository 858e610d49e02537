import type { Case } from "../../cases/format/case.ts";
import { breaksConnection, type LogEvent } from "../../cases/format/log.ts";

/** Notices a server that no longer reaches its plugin after a connection broke. Each later case would fail for that. */
export class ConnectionWatch {
  readonly #cases: Case[];
  #steps: Case["steps"] = [];
  #hasBroken = false;
  #isRequestDue = false;

  constructor(cases: Case[]) {
    this.#cases = cases;
  }

  /** Whether no request has come since the last call that had to cause one. */
  get isCutOff(): boolean {
    return this.#hasBroken && this.#isRequestDue;
  }

  readonly observe = (event: LogEvent): void => {
    if (event.kind === "spawn" || event.kind === "request") this.#hasBroken = false;
    if (breaksConnection(event)) this.#hasBroken = true;
    if (event.kind === "case") this.#steps = this.#cases.find(({ id }) => id === event.id)?.steps ?? [];
    if (event.kind === "case" || event.kind === "request") this.#isRequestDue = false;
    const { forwarded, orRefused } = (event.kind === "step" && this.#steps[event.index]?.expect) || {};
    if (forwarded && !orRefused) this.#isRequestDue = true;
  };
}
