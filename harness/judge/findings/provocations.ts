// Says what a case did to the server, so that a failure can be read without the case's file.

import type { Backend, Case } from "../../../cases/format/case.ts";
import { backendsOf, isOnSocket } from "../../../cases/format/case-parts.ts";
import type { ScriptedReply } from "../../../cases/format/reply.ts";
import type { HttpRequest, Step } from "../../../cases/format/step.ts";
import type { Target } from "../../../cases/format/target.ts";
import { DEFAULT_PROJECT } from "../../../cases/format/vocabulary.ts";
import { counted, shortened, someOf } from "../../../reports/plain-text.ts";

const MOST_STEPS = 4;

const FAULTS: Record<NonNullable<ScriptedReply["fault"]>, string> = {
  "drop-before-read": "by dropping the connection unread",
  "drop-after-read": "by dropping the connection after it had read the request",
  "short-body": "with half of its reply",
  "bad-utf8": "with bytes that are not UTF-8",
  "bad-http": "with bytes that are not HTTP",
};

/** How the case set the server up, and what it had done by the step at `index`. */
export function provocationsOf(testCase: Case, target: Target, index: number): string[] {
  const { steps } = testCase;
  const isSeveral = backendsOf(testCase).length > 1;
  const taken = steps.slice(0, index + 1).flatMap((step, at) => {
    // The scripted reply of a call that has ended has no bearing on the next.
    const bears = at === index || (step.background !== undefined && steps[index]?.background === undefined);
    // A wait has no call of its own to show.
    const isAwaited = at === index - 1 && steps[index]?.until && step.call?.startsWith("/") && !bears;
    if (isAwaited) return `The client called the tool of ${step.call}.`;
    return [actionOf(step, steps, at < index), bears ? scriptOf(step) : undefined].filter((each) => each !== undefined);
  });
  const backends = backendsInPlay(testCase);
  const setup = backends.flatMap(([name, backend]) => setupOf(isSeveral ? `plugin "${name}"` : "plugin", backend));
  return [
    ...startOf(testCase, target),
    ...(isSeveral || backends[0]?.[1].project !== undefined ? pluginsOf(backends) : []),
    ...setup,
    ...[...new Set(taken)].slice(-MOST_STEPS),
  ];
}

function startOf({ env = {}, flags = [], needs = [], bind }: Case, { features = {} }: Target): string[] {
  const layers = [...needs.map((name) => features[name] ?? {}), { env, flags }];
  const words = [
    ...layers.flatMap((layer) =>
      Object.entries(layer.env ?? {}).map(([name, value]) => (value === null ? `no ${name}` : `${name}=${value}`)),
    ),
    ...layers.flatMap((layer) => (layer.flags?.length ? layer.flags.join(" ") : [])),
    ...(bind ? [`the address ${bind} to listen on`] : []),
  ];
  return words.length > 0
    ? [`The server was started with ${words.join(", ").replace(/\$\{([\w.-]+)\}/g, "<$1>")}.`]
    : [];
}

/** Cases that share a server share all their fakes, and each is about those that its steps name. */
function backendsInPlay(testCase: Case): [string, Backend][] {
  const all = backendsOf(testCase);
  const steps = JSON.stringify(testCase.steps);
  const sought = testCase.steps.flatMap(({ route, args = {} }) => (route ? [] : Object.values(args).map(String)));
  const named = all.filter(
    ([name, { project = "" }]) => steps.includes(`"${name}"`) || sought.some((part) => project.includes(part)),
  );
  return testCase.shared && named.length > 0 ? named : all;
}

function pluginsOf(backends: [string, Backend][]): string[] {
  const isAboutProjects = backends.some(([, { project }]) => project !== undefined);
  const described = backends.map(([name, backend]) => {
    const { port, replaces, stopped, stale, decoy, foreign } = backend;
    const project = backend.project ?? DEFAULT_PROJECT;
    const facts = [
      isAboutProjects && !(decoy || foreign) && (project === "" ? "no project" : `project ${project}`),
      isOnSocket(backend) && "on a socket",
      port && `on port ${port}`,
      replaces && `on the port of ${replaces}`,
      (decoy || foreign) && "another service",
      stale ? "dead" : stopped && "not yet running",
    ].filter(Boolean);
    return facts.length > 0 ? `"${name}" (${facts.join(", ")})` : `"${name}"`;
  });
  return [`The fake plugins were ${someOf(described, 4)}.`];
}

function setupOf(name: string, { rawEntries, replies = {}, add = [] }: Backend): string[] {
  const added = add.map(
    ({ path, params = [] }) =>
      `${path}${params[0] && add.length < 3 ? ` (${params.map((param) => param.name).join(", ")})` : ""}`,
  );
  return [
    ...(rawEntries ? [`The schema of the ${name} began with the entries ${brief(rawEntries)}.`] : []),
    ...(added.length > 0 ? [`The schema of the ${name} also had ${someOf(added, 3)}.`] : []),
    ...Object.entries(replies).flatMap(([route, script]) => describeScript(`The ${name}`, route, script) ?? []),
  ];
}

function scriptOf({ call, route = call, replies = [] }: Step): string | undefined {
  return describeScript("The plugin", route, replies);
}

function describeScript(subject: string, route: string | undefined, replies: ScriptedReply[]): string | undefined {
  const ways = [...new Set(replies.map(describeReply).filter(Boolean))];
  if (replies[0]?.hold !== undefined) return `${subject} held back its reply to ${route}.`;
  return ways.length > 0 ? `${subject} answered ${route} ${ways.slice(0, 3).join(", and then ")}.` : undefined;
}

function describeReply(reply: ScriptedReply): string {
  const { status, headers, text, json, error, rows, bytes, longer, delayMs, fault } = reply;
  const body = text ?? json ?? error;
  const parts = [
    status && `status ${status}`,
    headers && `the headers ${brief(headers)}`,
    body !== undefined && brief(body),
    rows && counted(rows, "row"),
    bytes && counted(bytes, "byte"),
    longer && `a reply that was ${counted(longer, "byte")} longer than usual`,
  ].filter(Boolean);
  const how = fault ? FAULTS[fault] : parts.length > 0 && `with ${parts.join(" and ")}`;
  return [how, delayMs && `after ${delayMs / 1000} s`].filter(Boolean).join(" ");
}

/** The call of the failing step shows in its log lines. An earlier one is named if it changes the server's state. */
function actionOf(step: Step, steps: Step[], isEarlier: boolean): string | undefined {
  const { call, args, client, start, stop, cancel, close, http, send, defaults, background } = step;
  const who = client ? `Another client, "${client}",` : "The client";
  if (stop) return `The plugin "${stop}" was stopped.`;
  if (start) return `The plugin "${start}" was started.`;
  if (cancel) return `${who} cancelled its call to ${steps.find((each) => each.background === cancel)?.call}.`;
  if (close)
    return `${who} closed ${{ stdin: "the server's stdin", connection: "its connection", streams: "its event streams" }[close]}.`;
  if (http) return isEarlier ? undefined : `The client sent ${describeHttp(http)}.`;
  if (send !== undefined) return `${who} sent ${brief(send)}.`;
  if (defaults && !isEarlier) return "The call repeated each default that the tool advertises.";
  if (client && step.rpc) return `${who} sent ${step.rpc}.`;
  const isOwnTool = call !== undefined && !call.startsWith("/") && step.route === undefined && background === undefined;
  return isEarlier && isOwnTool ? `${who} called ${call}${args ? ` with ${brief(args)}` : ""}.` : undefined;
}

function describeHttp({ method = "POST", headers, token, remote, upgrade }: HttpRequest): string {
  const extras = [
    headers && `with the headers ${brief(headers)}`,
    token && (token === "none" ? "without the token" : "with a wrong token"),
    remote && "to an address beyond loopback",
  ];
  return [upgrade ? "a request for a WebSocket" : `an HTTP ${method}`, ...extras.filter(Boolean)].join(" ");
}

function brief(value: unknown): string {
  return shortened(JSON.stringify(value), 120);
}
