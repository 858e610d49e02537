import type { Operation } from "../../../cases/format/contract.ts";
import { InputError } from "../../../cases/format/io/input-error.ts";
import { LIMITS } from "../../../cases/format/io/limits.ts";
import type { Profile } from "../../../cases/format/vocabulary.ts";
import { labelRoutes, readServedTools } from "../checkout.ts";
import { SCHEMA_PATH } from "../rules/routes.ts";
import { describeFailure, type LiveAddress, send, socketOf } from "./client.ts";

const SCHEMA_SECONDS = 30;

export interface Survey {
  profile: Profile;
  /** The routes of its schema. One that is not `known` by method and path counts as a write. */
  routes: Operation[];
}

/** Asks a live plugin for its schema, and for nothing else. */
export async function surveyPlugin(address: LiveAddress, known: Operation[], stated?: Profile): Promise<Survey> {
  const place = `${address.url}${SCHEMA_PATH}`;
  const signal = AbortSignal.timeout(SCHEMA_SECONDS * 1000);
  const request = { method: "GET", target: SCHEMA_PATH, signal, mostBytes: LIMITS.contractBytes };
  const { status, text } = await send(address, request).catch((error) => {
    throw new InputError(`${place}: cannot be read (${describeFailure(error)}). Check that the plugin runs there.`);
  });
  if (status !== 200) {
    const remedy =
      status === 401
        ? "Set GHIDRA_MCP_AUTH_TOKEN to its token"
        : "Check that the plugin runs there, or name its OpenAPI file with --contract";
    throw new InputError(`${place}: answered ${status}. ${remedy}.`);
  }
  const { tools } = readServedTools({ file: place, text, remedy: "Check that the plugin runs there." });
  const paths = new Set(tools.map(({ path }) => path));
  const profile = stated ?? (socketOf(address) ? "socket" : tcpProfile(paths, known));
  const routes = labelRoutes(tools, [], known).map(({ params_by_server: _, ...route }) => ({
    ...route,
    servers: [profile],
  }));
  return { profile, routes };
}

/** Each TCP server has routes that the other lacks. */
function tcpProfile(paths: Set<string>, known: Operation[]): Profile {
  const countOnly = (here: Profile, there: Profile): number =>
    known.filter(({ path, servers = [] }) => paths.has(path) && servers.includes(here) && !servers.includes(there))
      .length;
  return countOnly("headless", "gui") > countOnly("gui", "headless") ? "headless" : "gui";
}
