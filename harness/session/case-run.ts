import type { Case } from "../../cases/format/case.ts";
import { callsTools, scriptedReplies, startsWithoutPlugin } from "../../cases/format/case-parts.ts";
import { sameJson } from "../../cases/format/io/json.ts";
import { MAX_PAGES } from "../../cases/format/io/limits.ts";
import type { JsonRpcMessage, LogEvent } from "../../cases/format/log.ts";
import { BINARY, PROGRAM, placeholdersIn, withExtracted, withValueAt } from "../../cases/format/placeholders.ts";
import { byAction, type HttpRequest, type Paging, type Step } from "../../cases/format/step.ts";
import { type ToolCallParams, toolCallFor } from "../../cases/format/tool-call.ts";
import { isWebSocket } from "../../cases/format/vocabulary.ts";
import { extractedFrom, nextCursor, resultOfStep, unmetRequirement } from "../judge/observe/step-result.ts";
import type { McpClient, PendingRequest } from "../mcp/client.ts";
import { survey } from "../mcp/survey.ts";
import { atRest, showingTimeouts } from "../sandbox/waits.ts";
import type { Environment } from "./environment.ts";
import { inspect, noteListeners, noteTimeout } from "./inspection.ts";
import { sendRawRequest } from "./raw-request.ts";
import { BACKGROUND_CONNECT_SECONDS, type ReadyServer } from "./ready.ts";

/** Ends a case with no verdict, because a step could not be taken. */
class Abandoned extends Error {}
/** The step cannot be taken on this machine or with this server, and that is no fault of either. */
class Untested extends Abandoned {}

/** The SDK takes a tenth of a second to load, which few sessions need. */
async function throughSdk(client: McpClient, call: ToolCallParams | undefined, seconds: number): Promise<boolean> {
  return (await import("../mcp/sdk-client.ts")).throughSdk(client, call, seconds);
}

/** Takes the steps of one case. Each method that returns a boolean says whether its step finished in time. */
export class CaseRun {
  readonly #case: Case;
  readonly #environment: Environment;
  readonly #ready: ReadyServer;
  readonly #clients: Map<string, McpClient>;
  readonly #background = new Map<string, { client: McpClient; request: PendingRequest; index: number }>();
  readonly #scriptedRoutes = new Set<string>();
  readonly #extracted = new Map<string, unknown>();
  readonly #traffic = new TrafficCounter();
  /** A result lacked what its step requires, so no further step is taken. */
  #isSkipped = false;

  constructor(testCase: Case, environment: Environment, ready: ReadyServer) {
    this.#case = testCase;
    this.#environment = environment;
    this.#ready = ready;
    this.#clients = new Map([["main", ready.client]]);
    const binary = environment.backends.variables[BINARY];
    if (binary !== undefined) this.#extracted.set(BINARY, binary);
    if (ready.examiner) this.#extracted.set(PROGRAM, ready.examiner.values.program ?? "");
  }

  async play(): Promise<boolean> {
    const { log, backends } = this.#environment;
    const unsubscribe = log.subscribe((event) => this.#traffic.observe(event));
    log.append({ kind: "case", id: this.#case.id });
    try {
      const reason = callsTools(this.#case) && this.#environment.unknownVersion();
      if (reason) throw new Untested(reason);
      return await this.#takeSteps();
    } catch (error) {
      if (!(error instanceof Abandoned)) throw error;
      const untested = error instanceof Untested;
      log.append({ kind: "abandoned", reason: error.message, ...(untested && { untested }) });
      return untested;
    } finally {
      log.append({ kind: "case-end", id: this.#case.id });
      unsubscribe();
      const holds = scriptedReplies(this.#case).flatMap(({ hold }) => hold ?? []);
      for (const hold of holds) backends.release(hold);
      backends.afterCase?.(holds);
      for (const route of this.#scriptedRoutes) backends.script(route, undefined);
      for (const [name, client] of this.#clients) if (name !== "main") await client.close();
    }
  }

  async #takeSteps(): Promise<boolean> {
    const { steps } = this.#case;
    for (const [index, step] of steps.entries()) {
      this.#environment.log.append({ kind: "step", index });
      if (!(await this.#take(this.#filled(step), index))) return this.#missed(index);
      if (this.#isSkipped) break;
    }
    for (const [name, { index }] of this.#background) {
      if (!(await this.#await(name, this.#seconds(index)))) return this.#missed(index);
    }
    return true;
  }

  async #take(step: Step, index: number): Promise<boolean> {
    const { backends } = this.#environment;
    const seconds = this.#seconds(index);
    const client = await this.#client(step);
    if (!client) return false;

    const { server } = this.#ready;
    // An action that has no deadline gives nothing back.
    const finished = await byAction<Promise<unknown> | unknown>(
      {
        call: () => this.#call(step, index, client),
        rpc: async ({ rpc, args, sdk, ifDeclared }) => {
          if (ifDeclared && !Object(client.greeting).capabilities?.[rpc.replace(/\/.*/, "")]) return true;
          if (rpc !== "tools/list") return this.#keep(step, rpc, await client.request(rpc, args, seconds));
          return sdk && !client.isStateless ? throughSdk(client, undefined, seconds) : client.listTools(seconds);
        },
        survey: ({ survey: kind }) => survey(client, kind, seconds),
        http: ({ http }) => this.#http(http, client, seconds),
        send: ({ send }) => client.sendText(typeof send === "string" ? send : JSON.stringify(send), seconds),
        await: ({ await: name }) => this.#await(name, seconds),
        until: () => this.#until(step, client, seconds),
        notified: () => this.#until(step, client, seconds),
        cancel: ({ cancel }) => this.#cancel(cancel),
        release: ({ release }) => backends.release(release),
        start: ({ start }) => backends.start?.(start),
        stop: ({ stop }) => backends.stop?.(stop),
        inspect: ({ inspect: subject }) =>
          subject === "listeners"
            ? noteListeners(this.#environment, server, client)
            : inspect(subject, this.#environment, server, seconds),
        close: ({ close }) => {
          this.#background.clear();
          if (close === "streams") return client.dropStreams();
          return close === "stdin" ? server.closeStdin() : client.close();
        },
        script: () => {
          throw new Abandoned("a script needs an agent");
        },
      },
      step,
    );
    return finished !== false;
  }

  #filled(step: Step): Step {
    const promised = this.#case.steps.flatMap(({ extract = {} }) => Object.keys(extract));
    const lacking = placeholdersIn(step).find((name) => promised.includes(name) && !this.#extracted.has(name));
    if (lacking !== undefined)
      throw new Abandoned(`a step was not taken, because no result gave a value for ${lacking}`);
    const { settings, launch } = this.#environment;
    const connects = settings.target.connect?.some(({ call, args }) => call === step.call && sameJson(args, step.args));
    const filled = withExtracted(step, this.#extracted);
    return connects ? { ...filled, args: launch.expandArguments(filled.args) } : filled;
  }

  #keep(step: Step, method: string, response: JsonRpcMessage | undefined): boolean {
    if (!response) return false;
    if (!(step.extract ?? step.requires)) return true;
    const result = resultOfStep(this.#environment.settings.target, step, method, response);
    for (const [name, value] of extractedFrom(step, result)) this.#extracted.set(name, value);
    this.#isSkipped = unmetRequirement(step, result) !== undefined;
    return true;
  }

  async #client({ client: given, over }: Step): Promise<McpClient | undefined> {
    const name = [given, over === this.#ready.client.transport ? undefined : over].filter(Boolean).join(" ") || "main";
    const known = this.#clients.get(name);
    if (known) return known;
    const { stepSeconds } = this.#environment.settings;
    const client = this.#ready.server.connect(`${this.#case.id} ${name}`, over);
    this.#clients.set(name, client);
    return !(await client.open(stepSeconds)) && (await client.listTools(stepSeconds)) ? client : undefined;
  }

  /** On a WebSocket a call goes out under its own name. */
  #requestFor(step: Step, client: McpClient, made?: ToolCallParams): [method: string, params: unknown] {
    const { settings, routes } = this.#environment;
    if (isWebSocket(client.transport)) return [step.call ?? "", step.args];
    return ["tools/call", made ?? toolCallFor(step, settings.target, routes, client.tools)];
  }

  async #call(step: Step, index: number, client: McpClient): Promise<boolean> {
    const { settings, backends, routes } = this.#environment;
    const { target } = settings;
    const { connect = [], instances: { choose = [] } = {} } = target;
    const bootstrap = [...(target.bootstrap ?? []), ...[...connect, ...choose].map(({ call }) => call)];
    // In the sandbox's own network there is no real Ghidra that it could have found instead.
    const mayBeUnconnected = settings.isolated && startsWithoutPlugin(this.#case);
    const isUp = this.#case.steps.slice(0, index).some(({ start }) => start);
    if (mayBeUnconnected && isUp && !bootstrap.includes(step.call ?? ""))
      await this.#environment.log.until(() => this.#environment.connected, BACKGROUND_CONNECT_SECONDS);
    let call = toolCallFor(step, target, routes, client.tools);
    if (client.toolsChanged || !client.tools.some(({ name }) => name === call.name)) {
      if (!(await client.listTools(settings.stepSeconds))) return false;
      call = toolCallFor(step, target, routes, client.tools);
    }
    if (!this.#environment.connected && !mayBeUnconnected && !bootstrap.includes(call.name)) {
      throw new Abandoned(`${call.name} was not called, because the server had not connected to the fake plugin`);
    }

    const { route } = step;
    if (route !== undefined && (step.replies || this.#scriptedRoutes.has(route))) {
      this.#scriptedRoutes.add(route);
      backends.script(route, step.replies);
    }
    if (step.sdk && !client.isStateless) return throughSdk(client, call, this.#seconds(index));
    if (step.pages) return this.#page(step, step.pages, client, this.#seconds(index));
    const [method, params] = this.#requestFor(step, client, call);
    if (step.timed && route !== undefined) return this.#time(route, client, () => client.send(method, params), index);
    if (step.background !== undefined && this.#case.steps.some(({ cancel }) => cancel === step.background))
      await this.#rest();
    const request = client.send(method, step.progress && method === "tools/call" ? client.withProgress(call) : params);
    if (step.background === undefined)
      return this.#keep(step, method, await client.wait(request, this.#seconds(index)));
    this.#background.set(step.background, { client, request, index });
    return true;
  }

  async #time(route: string, client: McpClient, send: () => PendingRequest, index: number): Promise<boolean> {
    const { backends, log } = this.#environment;
    const processes = showingTimeouts(this.#ready.server.family?.members() ?? []);
    if (processes.length === 0) throw new Untested("timeouts can be read only from a Python server on x86-64");
    const [hold, seconds] = [`${this.#case.id} ${index}`, this.#seconds(index)];
    const earlier = this.#traffic.count("request", route);
    const isHeld = (): boolean => this.#traffic.count("request", route) > earlier;
    let request: PendingRequest | undefined;
    this.#scriptedRoutes.add(route);
    backends.script(route, [{ hold }]);
    await noteTimeout(this.#environment, processes, async () => {
      const sent = send();
      request = sent;
      await log.until(() => isHeld() || sent.settled, seconds);
      return isHeld();
    });
    backends.release(hold);
    return request !== undefined && (await client.wait(request, seconds)) !== undefined;
  }

  async #page(step: Step, paging: Paging, client: McpClient, seconds: number): Promise<boolean> {
    let { args = {} } = step;
    for (let page = 0; page < (paging.most ?? MAX_PAGES); page += 1) {
      const [method, params] = this.#requestFor({ ...step, args }, client);
      const response = await client.request(method, params, seconds);
      if (!response) return false;
      const cursor = nextCursor(paging, resultOfStep(this.#environment.settings.target, step, method, response));
      if (cursor === undefined) break;
      args = withValueAt(args, paging.into, cursor);
    }
    return true;
  }

  async #await(name: string, seconds: number): Promise<boolean> {
    const call = this.#background.get(name);
    this.#background.delete(name);
    return !call || (await call.client.wait(call.request, seconds)) !== undefined;
  }

  async #cancel(name: string): Promise<void> {
    const call = this.#background.get(name);
    this.#background.delete(name);
    call?.client.cancel(call.request);
    await this.#rest();
  }

  /** A cancellation that races with an answer ends some servers, so without this a verdict would be a matter of luck. */
  async #rest(): Promise<void> {
    await atRest(this.#ready.server.family?.members() ?? []);
  }

  async #until({ until, notified, route = "", count = 1 }: Step, client: McpClient, seconds: number): Promise<boolean> {
    const { server } = this.#ready;
    const happened = (): boolean => {
      if (notified !== undefined) return client.notifications.has(notified);
      if (until === "request" || until === "hangup") return this.#traffic.count(until, route) >= count;
      return until === "exit" ? server.exit !== undefined : client.toolsChanged;
    };
    await this.#environment.log.until(() => happened() || server.exit !== undefined, seconds);
    return happened();
  }

  #http(request: HttpRequest, client: McpClient, seconds: number): Promise<boolean> {
    const { launch } = this.#environment;
    const url = launch.endpoints[client.transport];
    if (!url) throw new Abandoned("an http step needs an HTTP transport");
    const tap = this.#ready.server.tap("raw");
    return sendRawRequest(request, { url, launch, tap, client, seconds });
  }

  #seconds(index: number): number {
    return this.#case.steps[index]?.within ?? this.#environment.settings.stepSeconds;
  }

  /** Says whether the server is still fit for the next case, as one is that only failed to send a sign. */
  #missed(index: number): boolean {
    this.#environment.log.append({ kind: "deadline", index, seconds: this.#seconds(index) });
    const { until } = this.#case.steps[index] ?? {};
    return until === "hangup" || until === "list-changed";
  }
}

/** Counts requests and hang-ups by route, for the steps that wait for them. */
class TrafficCounter {
  readonly #routes = new Map<string, string>();
  readonly #counts = new Map<string, number>();

  observe(event: LogEvent): void {
    if (event.kind !== "request" && event.kind !== "hangup") return;
    const request = `${event.backend} ${event.request}`;
    if (event.kind === "request") this.#routes.set(request, event.route);
    const route = this.#routes.get(request) ?? "";
    this.#counts.set(`${event.kind} ${route}`, this.count(event.kind, route) + 1);
  }

  count(kind: "request" | "hangup", route: string): number {
    return this.#counts.get(`${kind} ${route}`) ?? 0;
  }
}
