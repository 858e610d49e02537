import type { Case } from "./case.ts";
import type { Contract, Operation, Param, Recording } from "./contract.ts";
import type { ResultExpectation } from "./expectation.ts";
import type { ScriptedReply } from "./reply.ts";
import type { Profile } from "./vocabulary.ts";

/** What a case can need of a backend and its carrier. Each completes "it needs …". */
export const ABILITIES = {
  operations: "a backend whose requests the harness sees",
  setup: "a backend whose address and routes a case can choose",
  second: "a second backend",
  restart: "a backend that a case can stop and start",
  overlap: "a backend that answers one request while it holds another",
  patience: "a protocol with no deadlines of its own",
  "any-result": "a backend whose results can have any shape and size",
  "error-code": 'failures with a code ("error")',
  redirect: "redirects",
  headers: "reply headers",
  "drop-before-read": "the fault drop-before-read",
  "drop-after-read": "the fault drop-after-read",
  "short-body": "the fault short-body",
  "bad-utf8": "the fault bad-utf8",
  "bad-http": "the fault bad-http",
} as const;
export type Ability = keyof typeof ABILITIES;

/** What a kind of backend means by its requests. The planner and the judge are given this, and import no backend. */
export interface BackendRules {
  /** Completes "it needs …". */
  title: string;
  /** What findings and reports call it, if it is no plugin. */
  names?: { inFindings: string; faked?: string };
  /** Its builds, the usual one first. Empty if there is only one. */
  variants: readonly Profile[];
  /** The variants whose every operation is tested by default. */
  sweptVariants: readonly Profile[];
  /** What it can do, over the carrier that the contract names. */
  abilities(contract: Contract): readonly Ability[];
  /** It runs apart from the server. So a real one can take its place, and it outlives a broken connection. */
  runsApart?: true;
  /** For one that the server launches: the tool that makes the server give it up. */
  closedBy?: string;
  /** It publishes its own schema, and the fake reads values as it does. So any value of a declared type is fair. */
  hasOwnSchema?: true;
  /** It is taken to refuse a value that its contract forbids, where another would read it as something else. */
  refusesWrongValues?: true;
  /** The variants that garble `+`, `%`, `&` and `=` in a query. */
  garblesQueryOn?: readonly Profile[];
  /** The parameter that chooses among the open programs. */
  programParam?: string;
  /** A server finds it only by how it is started, so one that already runs cannot be tested. */
  needsOwnStart?: true;
  /** It gives the server a program to open, as `${binary}`. */
  hasBinary?: true;
  /** Where a real one listens. */
  ports: readonly number[];
  /** The variable in which a server is given the backend's token. */
  tokenVariable?: string;
  /** A flag that every write takes without declaring it, and that asks for a trial run. */
  trialFlag?: Param;
  /** Whether that flag starts a rollback on this operation, even if it only reads. */
  rollsBack?(operation: Operation): boolean;
  /** Its operations. `source` is the contract that the user or the target names. */
  load(source: string | undefined): Contract;
  /** Whether it treats an argument and the value that arrived for it alike. `undefined` is "left out". */
  same(param: Param, sent: unknown, arrived: unknown): boolean;
  /** A built-in case's reply, in the shape that the operation's example has. */
  inOwnShape?(reply: ScriptedReply, example: Recording | undefined): ScriptedReply;
  /** Where results have fixed shapes: one of the operation's that depends on this text, and holds it if it can. */
  resultWith?(route: string, text: string): unknown;
  /** The two sides of a snapshot, in a form that can be compared. */
  snapshotPair(snapshot: NonNullable<ResultExpectation["snapshot"]>, text: string): [unknown, unknown];
  /** What a case asks for that its fake cannot do on that route. */
  cannotPlay?(testCase: Case): string | undefined;
}
