import { groupBy } from "../../cases/format/io/lists.ts";
import { someOf } from "../plain-text.ts";
import { describeProofs, STATUSES, suiteOf } from "../results.ts";
import type { Claims } from "./statement.ts";

/** What the evidence shows, and then each thing that it does not. */
export function describeClaims(claims: Claims): string[] {
  const { source, binding, server, agents, target, contract, summary, skipped, filteredOut, synthetic } = claims;
  const named = (versions: Claims["agents"]): string =>
    versions.map(({ name, version }) => `${name} ${version ?? "(no version)"}`).join(", ");
  const ran = Object.values(claims.ran).flat();
  const suites = [...new Set(ran.map(suiteOf))];
  const counts = STATUSES.filter((status) => summary[status]).map((status) => `${summary[status]} ${status}`);
  const listed = (ids: string[]): string => `${ids.length}: ${someOf(ids, 3)}`;
  const rows: [string, string | false][] = [
    [
      "source",
      `${source.files.length} ${source.files.length === 1 ? "file" : "files"} in ${someOf([...source.paths, ...source.inputs])}`,
    ],
    [
      "server",
      `${named(server.versions) || server.command}${"entryPoint" in binding ? `, from ${binding.entryPoint}` : ""}`,
    ],
    ["agents", named(agents)],
    [
      "setup",
      `target ${target.name}, contract ${contract.source} (${contract.routes} routes), sandbox ${claims.isolation}`,
    ],
    ["snapshot", claims.snapshot ? `sha256 ${claims.snapshot.sha256.slice(0, 12)}` : false],
    ["cases", `${counts.join(", ")}, in ${suites.join(", ")}`],
    ["tools", claims.tools ? `${claims.tools.listed} listed: ${describeProofs(claims.tools)}` : false],
    ["UNBOUND", "unbound" in binding && `${binding.unbound}, so it may not be the source that was tested`],
    ...[...groupBy(claims.ran.known, suiteOf)].map(([suite, ids]): [string, string] => [
      "known",
      `${ids.length} of the ${ran.filter((id) => suiteOf(id) === suite).length} that ran in ${suite}: ${someOf(ids, 3)}`,
    ]),
    ...[...groupBy(skipped, ({ cause, accepted }) => (accepted ? "baseline" : cause))].map(
      ([cause, group]): [string, string] => [
        cause === "baseline" ? "untested" : "skipped",
        `${cause === "baseline" ? "accepted " : ""}by the ${cause}, ${listed(group.map(({ id }) => id))}`,
      ],
    ),
    ["left out", filteredOut.length > 0 && listed(filteredOut)],
    ["synthetic", synthetic.replies > 0 && `${synthetic.replies} of ${synthetic.of} replies of the fake`],
  ];
  return rows.filter(([, text]) => text).map(([label, text]) => `${label.padEnd(11)}${text}`);
}
