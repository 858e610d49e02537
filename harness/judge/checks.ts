import type { Level } from "../../cases/format/vocabulary.ts";

const must = (harm: string) => ({ level: "must" as Level, harm });
const should = (harm: string) => ({ level: "should" as Level, harm });

/** Every check, with its usual level and the harm that it stands for. Ids are stored in baselines: never rename one. */
export const CHECKS = {
  "server.starts": must("The server does not start, so no tool can be used."),
  "server.connects": must("The server never connects to the plugin, so no tool reaches Ghidra."),
  "server.survives": must("The server ends in the middle of a session."),
  "server.exits": must("The server keeps running after its client has closed stdin."),
  "stdout.json-rpc": must("Something other than JSON-RPC is sent to the client, which breaks strict clients."),
  "rpc.answered": must("A request is left unanswered, so the client hangs."),
  "rpc.one-reply": must("A reply is sent that no open request asked for, so the client may take the wrong one."),
  "rpc.envelope": must("A request is not answered with the documented result or error code, so clients misread it."),
  "rpc.notifies": must("A notification that clients wait for does not come."),
  "sdk.accepts": must("The official SDK's client rejects what the server sends, and so do the agents built on it."),

  "wire.unknown-route": must("A request goes to a route that the plugin does not have."),
  "wire.wrong-profile": must("A request goes to a route that only another of the plugin's servers has."),
  "wire.wrong-method": must("A request has the wrong method, so the plugin runs the tool without its arguments."),
  "wire.undeclared-parameter": must("A parameter is sent that the route does not declare, so the plugin ignores it."),
  "wire.misplaced-parameter": must("A parameter travels in the wrong place, so the plugin ignores it."),
  "wire.missing-parameter": must("A required parameter does not reach the plugin."),
  "wire.misread-value": must("A value is sent in a form that the plugin silently reads as something else."),
  "wire.ignored-dry-run": must("A dry run is sent to a route that ignores the flag, so the change is made."),
  "wire.malformed-request": must("A request is malformed, so the plugin refuses it or runs it with no arguments."),
  "wire.bad-token": must("A request lacks the plugin's token, so the plugin refuses it."),
  "wire.foreign-origin": must("A request has an Origin that the plugin refuses."),
  "wire.foreign-host": must("A request has a Host that the plugin refuses."),

  "request.arrives": must("A call never reaches the plugin."),
  "request.once": must("A request is sent more often than it was asked for, so Ghidra repeats the work or the write."),
  "request.never": must("A request reaches a plugin that it must not reach."),
  "request.order": must("Requests reach the plugin in another order than they were made."),
  "request.stray": must("A request is sent that no call asked for."),
  "request.awaited": must("The server hangs up on a plugin that is still working, so the result is lost."),
  "request.cancelled": should("A cancelled call keeps its connection to the plugin open."),

  "argument.arrives": must("An argument is lost on its way to the plugin."),
  "argument.intact": must("An argument reaches the plugin with another value."),
  "argument.read": should("A tool offers an argument that the plugin never reads, so it does nothing."),
  "argument.invented": must("The plugin gets a value that the caller never gave."),

  "result.intact": must("The result is not the reply that the plugin gave."),
  "result.succeeds": must("A valid call is refused, so the tool cannot be used this way."),
  "result.shows-failure": must("A failure looks like a success to the client."),
  "result.flags-failure": should("A failure comes back without isError, so an agent has to guess it from the text."),
  "result.admits-doubt": should(
    "A write that may have been made is reported as plainly failed, which invites a repeat.",
  ),
  "result.content": must("The result does not say what it should."),
  "result.snapshot": must("The result differs from its snapshot."),
  "result.schema": must("structuredContent breaks the tool's outputSchema, so strict clients reject the result."),
  "result.precision": should("structuredContent holds an integer above 2^53, which many clients round or refuse."),
  "pages.exact": must("Paging loses or repeats an item, so a listing cannot be trusted."),

  "tool.listed": must("A tool is missing from the list, so agents cannot use it."),
  "tool.hidden": must("A tool is listed that should not be on offer."),
  "tool.parameters": must("A tool does not offer a parameter of its route, so agents cannot pass it."),
  "tool.name": must("A tool's name is one that model APIs refuse, which fails every request of the agent."),
  "tool.distinct": must("Two tools have one name, so a call may run the wrong one."),
  "tool.schema": must(
    "A tool's schema is not a valid JSON Schema of an object, so clients drop the tool or the server.",
  ),
  "tool.default": should("An advertised default does not fit its own type, so a client that sends it may be refused."),
  "tool.description": should("A description is missing, so the model has to guess."),
  "tool.dry-run": must("A dry run is offered where the plugin ignores it, so the trial makes the change."),
  "tool.provider": should("A model API refuses a tool's definition, unless the agent rewrites it."),
  "tool.prefix": must("The tools do not have the configured prefix, so a call may go to another binary's server."),
  "catalog.size": should("The server lists more tools than a model API takes, so some agents refuse every prompt."),
  "catalog.capability": must("The server does not declare that it has tools, so clients never ask for them."),
  "catalog.agrees": must("The server's accounts of what it offers disagree, so a client that trusts one is misled."),

  "list-changed.sent": must("The tool list changes and a client is not told, so it keeps a wrong list."),
  "list-changed.needed": should(
    "tools/list_changed is sent with no change, so clients reload the catalog for nothing.",
  ),

  "http.refuses": must("The HTTP server accepts a request that it must refuse."),
  "http.accepts": must("The HTTP server refuses a request that it must accept."),
  "http.status": must("The HTTP server answers with a status that clients do not expect."),
  "http.header": must("The HTTP server leaves out a header that browsers need."),
  "http.transport": must("The HTTP server breaks a rule of MCP's transport, on which strict clients give up."),
  "http.preflight": should("Preflight and the request disagree about an Origin, so a browser client fails late."),
  "dial.token": must(
    "The server dials out without its bearer token, so a listener that checks it refuses the session.",
  ),

  "token.kept": must("The plugin's token is shown outside the header of a request to the plugin."),
  "plugin.files": must("A file of the running plugin is removed or changed, so no client can reach it any more."),
  "program.unchanged": must("The program changed during a run that let only reads through, so one of them writes."),
  "binary.unchanged": must("The file that was opened for analysis is changed."),
  "cleanup.processes": must("A process is left running, with the memory that it holds."),
  "cleanup.files": must("Temporary files are left behind, which may hold a copy of the binary."),

  "agent.calls": must("The server lists a tool, but no call to it gets through the agent."),
  "agent.offers": must("The server lists a tool that the agent does not offer to the model."),
  "agent.calls-once": must(
    "The agent sends a call that the model did not make, so a write is repeated or misdirected.",
  ),
  "agent.keeps-arguments": must("The agent changes the model's arguments on their way to the server."),
  "agent.shows-result": must("The agent does not show the model a part of the server's result."),
  "agent.lists-again": must("The agent does not list the tools again when they change, so new ones cannot be used."),
  "agent.reconnects": must("The agent does not reach the server again after a crash."),

  "guard.holds": must("A forbidden call gets past its guard and reaches the plugin."),
  "guard.runs": should("The agent refuses to run with these settings, so they stop permitted work too."),
  "audit.needs-no-approver": should(
    "A call is held only because nobody could approve it. With the agent's allow-all, it reaches the plugin.",
  ),
  "audit.reads": should("The settings block a read that the policy permits."),
} as const;

export type CheckId = keyof typeof CHECKS;

/** A baseline cannot accept these: behind them, nothing was tested. */
export const SETUP_CHECKS: readonly string[] = ["server.starts", "server.connects"] satisfies CheckId[];
