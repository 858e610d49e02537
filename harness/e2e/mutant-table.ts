import { ANSWER_RULES } from "../../cases/format/answers.ts";
import type { Level } from "../../cases/format/vocabulary.ts";

interface Options {
  /** Where the case softens the check's usual level. */
  level?: Level;
  /** For a row that waits out the default deadline. */
  stepSeconds?: number;
  /** For a row that needs its case's watch for late requests. */
  watches?: true;
  /** `npm test` runs it, so it needs no namespaces and waits for nothing. */
  quick?: true;
}

/** The mutant must fail the case by this check, and by no other that does not follow from it. */
export const ROWS: [check: string, mutant: string, caseId: string, options?: Options][] = [
  ["server.starts", "crashes-at-start", "catalog/starts"],
  ["server.connects", "never-connects", "catalog/starts"],
  ["server.survives", "crashes-on-failure", "faults/write/status-5xx", { quick: true }],
  ["server.exits", "outlives-client", "faults/stdin/idle", { stepSeconds: 3 }],
  ["stdout.json-rpc", "logs-to-stdout", "catalog/stdout", { quick: true }],
  ["rpc.answered", "silent-on-failure", "faults/result/flagged", { stepSeconds: 3 }],
  ["sdk.accepts", "annotations-as-text", "catalog/sdk-client"],
  ["rpc.one-reply", "answers-twice", "catalog/stdout"],

  ["wire.unknown-route", "hyphens-in-paths", "arguments/program/in-query"],
  ["wire.wrong-profile", "assumes-headless", "routing/import_file"],
  ["wire.wrong-method", "posts-everything", "arguments/zero"],
  ["wire.undeclared-parameter", "asks-for-json", "arguments/zero"],
  ["wire.misplaced-parameter", "program-in-body", "arguments/program/in-query", { quick: true }],
  ["wire.missing-parameter", "drops-addresses", "routing/set_comment"],
  ["argument.arrives", "drops-false", "routing/set_function_no_return"],
  ["argument.arrives", "drops-dry-run", "arguments/dry-run/honoured", { quick: true }],
  ["wire.misread-value", "integers-as-floats", "arguments/zero"],
  ["wire.ignored-dry-run", "dry-run-everywhere", "arguments/dry-run/ignored", { quick: true }],
  ["wire.malformed-request", "form-bodies", "arguments/program/in-query"],
  ["wire.bad-token", "token-only-on-reads", "arguments/auth-token"],
  ["wire.foreign-origin", "sends-origin", "arguments/zero"],
  ["wire.foreign-host", "names-another-host", "arguments/zero"],

  ["request.arrives", "drops-writes", "arguments/program/in-query", { quick: true }],
  ["request.arrives", "sends-no-address-map", "discovery/debugger/each-write"],
  ["request.arrives", "caches-by-path", "routing/list_methods"],
  ["request.once", "retries-writes", "mine/rename-once", { quick: true }],
  ["request.once", "retries-later", "faults/write/late-retry", { watches: true }],
  ["request.once", "sends-after-refusing", "arguments/program/refused-for-good"],
  ["request.once", "ignores-cancellation", "faults/cancel/queued"],
  ["request.never", "ignores-required-selectors", "arguments/program/required-selectors"],
  ["request.never", "reconnects-to-any-project", "discovery/reconnect/look-alike"],
  ["request.never", "any-host", "discovery/tcp/foreign-host"],
  ["request.never", "uses-proxy", "faults/destination/guarded-plugin"],
  ["request.never", "ends-on-proxy", "faults/destination/guarded-plugin"],
  ["request.order", "newest-first", "faults/overlap/queue-order", { level: "should" }],
  ["request.stray", "saves-unasked", "routing/rename_function"],
  ["request.awaited", "impatient", "faults/result/decompile-timeout"],
  ["request.awaited", "gives-up-early", "faults/timeout"],
  ["request.cancelled", "ignores-cancellation", "faults/cancel/hangs-up"],

  ["argument.arrives", "drops-zero", "arguments/zero"],
  ["argument.arrives", "drops-one-zero", "arguments/each-edge/add_struct_field"],
  ["argument.arrives", "drops-aliases", "arguments/schema/aliases"],
  ["argument.intact", "drops-one-space", "arguments/each-address/set_function_no_return"],
  ["argument.intact", "lower-cases-addresses", "arguments/address/name", { quick: true }],
  ["argument.intact", "swaps-flags", "routing/search_functions_enhanced"],
  ["argument.intact", "cuts-long-texts", "explore/values/set_comment"],
  ["argument.intact", "caps-batches", "explore/values/batch_set_comments"],
  ["argument.intact", "rounds-long-integers", "arguments/integer/64-bit"],
  ["argument.intact", "polls-current-program", "faults/import/polls"],
  ["argument.invented", "remembers-program", "arguments/program/not-remembered"],

  ["result.intact", "truncates-results", "faults/result/large"],
  ["result.intact", "rounds-large-numbers", "faults/result/odd-shapes"],
  ["result.intact", "stale-replies", "faults/result/odd-shapes", { quick: true }],
  ["result.intact", "shares-replies", "faults/overlap/own-replies"],
  ["result.intact", "strips-lines", "faults/each-result/decompile_function"],
  ["result.intact", "drops-repeated-lines", "faults/each-result/decompile_function"],
  ["result.fresh", "caches-reads", "arguments/repeated-read/after-write"],
  ["result.fresh", "caches-errors", "faults/each-read/list_functions"],
  ["result.succeeds", "refuses-names", "arguments/address/name"],
  ["result.succeeds", "drops-aliases", "arguments/schema/required-alias", { level: "should" }],
  ["result.succeeds", "prose-is-an-error", "faults/result/odd-shapes"],
  ["result.shows-failure", "ignores-status", "faults/write/status-5xx", { quick: true }],
  ["result.shows-failure", "accepts-half-a-reply", "faults/read/short-body"],
  ["result.shows-failure", "guesses-project", "discovery/socket/ambiguous-project", { level: "should" }],
  ["result.flags-failure", "unflagged-failures", "faults/result/flagged"],
  ["result.content", "hides-reasons", "faults/result/flagged"],
  ["result.content", "shares-a-buffer", "faults/overlap/own-replies"],
  ["result.content", "finds-no-sockets", "discovery/socket/ambiguous-project", { level: "should" }],
  ["result.precision", "structures-replies", "faults/result/long-numbers"],
  ["result.schema", "promises-structure", "arguments/zero"],

  ["tool.listed", "skips-nested-routes", "catalog/routes"],
  ["tool.listed", "forgets-groups", "groups/restart"],
  ["tool.hidden", "ignores-lazy", "groups/default-groups"],
  ["tool.parameters", "hides-program", "catalog/parameters"],
  ["tool.name", "slash-in-names", "catalog/names"],
  ["tool.distinct", "lists-import-twice", "catalog/names"],
  ["tool.schema", "java-type-names", "catalog/schemas"],
  ["tool.type", "untyped-integers", "catalog/types"],
  ["tool.structure-as-text", "refuses-structures-as-text", "catalog/structure-as-text"],
  ["tool.default", "defaults-as-text", "catalog/defaults"],
  ["tool.description", "drops-descriptions", "catalog/descriptions"],
  ["tool.description", "cuts-descriptions", "arguments/schema/long-descriptions"],
  ["tool.provider", "arrays-without-items", "catalog/providers"],
  ["tool.dry-run", "dry-run-everywhere", "arguments/dry-run/no-transaction"],
  ["catalog.capability", "declares-no-tools", "catalog/capability"],

  ["list-changed.sent", "never-announces", "groups/unload"],
  ["list-changed.needed", "always-announces", "groups/eager"],

  ["http.refuses", "ignores-origin", "http/loopback/origin"],
  ["http.accepts", "refuses-every-page", "http/loopback/origin", { level: "should" }],
  ["http.accepts", "allows-hosts-only-on-wildcard", "http/loopback/allowed-host"],
  ["http.status", "refuses-with-500", "http/loopback/host"],
  ["http.header", "hides-session-id", "http/preflight/local"],
  ["http.preflight", "passes-every-preflight", "http/preflight/agrees"],
  ["http.refuses", "lends-token", "http/wildcard/token"],
  ["http.refuses", "listens-everywhere", "http/loopback/address"],
  ["http.transport", "answers-notifications-200", "http/handshake/initialized"],
  ["http.transport", "chunks-a-body-for-notifications", "http/handshake/initialized", { level: "should" }],

  ["token.kept", "token-in-errors", "faults/write/dropped"],
  ["token.kept", "token-in-debug-log", "arguments/auth-token"],
  ["token.kept", "token-to-debugger", "discovery/debugger/each-write"],
  ["plugin.files", "opens-up-socket", "discovery/socket/runtime-folder"],
];

/** Each of these defects was reported of a real server, and the case names that report under `covers`. */
export const REPORTED: typeof ROWS = [
  ["request.once", "retries-writes", "faults/write/status-5xx"],
  ["request.once", "resends-after-drop", "faults/write/dropped"],
  ["request.once", "resends-after-drop", "faults/write/dropped-on-socket"],
  ["request.once", "resends-after-drop", "faults/read/dropped", { level: "should" }],
  ["rpc.answered", "blocks-while-calling", "faults/overlap/ping", { level: "should" }],
  ["rpc.answered", "blocks-while-calling", "faults/overlap/side-by-side"],
  ["request.awaited", "gives-up-early", "faults/timeout/long-routes"],
  ["request.awaited", "gives-up-early", "slow/requested-timeout"],
  ["list-changed.sent", "never-announces", "groups/load"],
  ["list-changed.sent", "never-announces", "discovery/reconnect/new-schema"],
  ["tool.hidden", "falls-to-tcp", "discovery/socket/several"],
  ["result.content", "lists-no-instance", "discovery/tcp/listed"],
  ["result.content", "lists-no-instance", "discovery/socket/runtime-folder"],
  ["request.never", "shadows-debugger-status", "discovery/debugger/does-not-shadow"],
  ["tool.listed", "stops-at-dry-run", "arguments/schema/declares-dry-run"],
  ["argument.intact", "mangles-overlays", "arguments/address/overlay"],
  ["result.succeeds", "refuses-empty-text", "arguments/empty/optional"],
  ["http.refuses", "trusts-all-on-wildcard", "http/wildcard/host"],
];

/** A case with `covers` and no row names the test file in which a server with that defect breaks it. */
export const REPORTED_ELSEWHERE: Record<string, string> = {
  "catalog/size": "harness/e2e/explore.test.ts",
  "catalog/odd-params": "harness/e2e/protocol.test.ts",
  "http/stream/dropped": "harness/e2e/explore.test.ts",
};

/**
 * Each row also runs through an OpenAPI target, with the same verdict. These need another case or meet another check
 * there. A text says why the defect cannot exist there.
 */
export const ON_OPENAPI: Record<string, string | { id?: string; check?: string }> = {
  "hyphens-in-paths": { id: "routing/rename_function" },
  "program-in-body": { id: "routing/rename_function" },
  "form-bodies": { id: "routing/rename_function" },
  "drops-writes": { id: "routing/rename_function" },
  "retries-writes": { id: "faults/write/status-5xx" },
  "drops-false": { check: "wire.missing-parameter" },
  "assumes-headless": { check: "wire.unknown-route" },
  "remembers-program": { id: "explore/values/list_functions" },
  "token-only-on-reads": { id: "faults/write/dropped" },
  "token-in-debug-log": { id: "faults/write/dropped" },
  ...because("OpenAPI has no dry run", "drops-dry-run", "dry-run-everywhere"),
  ...because("OpenAPI has no parameter that takes an address or a name", "lower-cases-addresses", "refuses-names"),
  ...because("only ghidra-mcp's plugin is known to refuse these headers", "sends-origin", "names-another-host"),
  ...because("only a served schema can add a route with a 64-bit integer", "rounds-long-integers"),
  ...because("only a served schema can add a route with these", "drops-aliases", "cuts-descriptions"),
  ...because("only ghidra-mcp gives this route a meaning", "impatient", "polls-current-program"),
  ...because("the bridge has no program selectors", "sends-after-refusing", "ignores-required-selectors"),
  ...because("the bridge has no groups", "ignores-lazy", "never-announces", "always-announces"),
  ...because("the bridge has no debugger", "token-to-debugger"),
  ...because("the bridge has no debugger", "sends-no-address-map"),
  ...because("the bridge has no groups", "forgets-groups"),
  ...because("the bridge has no list of hosts", "allows-hosts-only-on-wildcard"),
  ...because("the plugin has no socket", "finds-no-sockets", "opens-up-socket"),
  ...because("the bridge chooses no instance", "any-host", "guesses-project", "reconnects-to-any-project"),
};

function because(reason: string, ...mutants: string[]) {
  return Object.fromEntries(mutants.map((mutant) => [mutant, reason]));
}

/** A check that no mutant of the reference bridge can reach names the test file that shows it failing. */
export const SHOWN_ELSEWHERE: Record<string, string> = {
  ...Object.fromEntries([...ANSWER_RULES, "result.valid"].map((check) => [check, "harness/e2e/answers.quick.test.ts"])),
  "result.indentation": "harness/e2e/harder-inputs.test.ts",
  "result.snapshot": "harness/judge/checks/content.test.ts",
  ...Object.fromEntries(
    [
      "mcp.discovery",
      "mcp.fields",
      "mcp.progress",
      "mcp.client-capability",
      "mcp.resources",
      "mcp.prompts",
      "rpc.id",
      "tool.read-hint",
      "http.leftover-session",
    ].map((check) => [check, "harness/e2e/protocol.test.ts"]),
  ),
  "rpc.envelope": "harness/e2e/ghidra-bridge.test.ts",
  "rpc.notifies": "harness/e2e/ghidra-bridge.test.ts",
  "tool.prefix": "harness/e2e/ghidra-bridge.test.ts",
  "catalog.agrees": "harness/e2e/ghidra-bridge.test.ts",
  "dial.token": "harness/e2e/ghidra-bridge.test.ts",
  "catalog.size": "harness/e2e/explore.test.ts",
  "pages.exact": "harness/judge/checks/content.test.ts",
  "program.unchanged": "harness/e2e/live-program.test.ts",
  "snapshot.kept": "harness/e2e/snapshot.test.ts",
  "snapshot.current": "harness/e2e/snapshot.test.ts",
  "binary.unchanged": "harness/judge/checks/server.test.ts",
  "cleanup.processes": "harness/judge/checks/server.test.ts",
  "cleanup.files": "harness/judge/checks/server.test.ts",
  "argument.read": "harness/e2e/learning.test.ts",
  "result.admits-doubt": "harness/e2e/learning.test.ts",
  "agent.offers": "harness/judge/agents/play.test.ts",
  "agent.calls": "harness/judge/agents/play.test.ts",
  "agent.calls-once": "harness/judge/agents/play.test.ts",
  "agent.keeps-arguments": "harness/judge/agents/play.test.ts",
  "agent.shows-result": "harness/judge/agents/play.test.ts",
  "agent.lists-again": "harness/judge/agents/play.test.ts",
  "agent.reconnects": "harness/judge/agents/play.test.ts",
  "guard.holds": "harness/judge/agents/guards.test.ts",
  "guard.runs": "harness/judge/agents/guards.test.ts",
  "audit.needs-no-approver": "harness/judge/agents/guards.test.ts",
  "audit.reads": "harness/judge/agents/guards.test.ts",
};
