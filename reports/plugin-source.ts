// What the plugin's source says of each route, for results.json and in one line.

import { type Operation, TEXT_BODY } from "../cases/format/contract.ts";
import { isUnread, type SourceFacts } from "../cases/format/plugin-source.ts";
import type { Results } from "./results-schema.ts";

type SourceResults = NonNullable<Results["source"]>;

export function sourceResults({ routes, ...about }: SourceFacts, operations: readonly Operation[]): SourceResults {
  return {
    ...about,
    routes: routes.map((facts) => {
      const { query: _query, body: _body, takesOnlyForm: _form, ...shown } = facts;
      const { params = [], body } = operations.find(({ path }) => path === facts.route) ?? {};
      const [unread, unconfirmed]: [string[], string[]] = [[], []];
      for (const { name, source, ignored } of facts.status === "missing" ? [] : params) {
        // A handler that takes the body as a text reads no name of it.
        const isText = body === "text" && name === TEXT_BODY && !(facts.body?.complete && !facts.body.names[0]);
        if (source === "path" || ignored || isText) continue;
        if (isUnread(facts, source, name)) unread.push(name);
        else if (!facts[source]?.names.includes(name)) unconfirmed.push(name);
      }
      return { ...shown, ...(unread[0] && { unread }), ...(unconfirmed[0] && { unconfirmed }) };
    }),
  };
}

export function describeSource({ routes }: SourceResults): string {
  const count = (holds: (route: SourceResults["routes"][number]) => unknown): number => routes.filter(holds).length;
  const rest = Object.entries({
    missing: count(({ status }) => status === "missing"),
    "not confirmed": count(({ status }) => status === "unconfirmed"),
    "with an unread parameter": count(({ unread }) => unread),
    "with parameters not confirmed": count(({ status, unconfirmed }) => status === "confirmed" && unconfirmed),
  }).flatMap(([what, number]) => (number > 0 ? `${number} ${what}` : []));
  const confirmed = count(({ status }) => status === "confirmed");
  return `Routes in the plugin's source: ${confirmed} of ${routes.length}${rest[0] ? ` (${rest.join(", ")})` : ""}.`;
}
