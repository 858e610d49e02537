import type { Route } from "../../cases/format/contract.ts";
import type { Profile } from "../../cases/format/vocabulary.ts";

/** One exchange with a real plugin. */
export interface Recording {
  server: Profile;
  path: string;
  /** The arguments of the request, wherever each travelled. */
  arguments: Record<string, unknown>;
  response: string;
  /** The plugin reported a failure, which says nothing about any other request. */
  error: boolean;
}

/** Plain JSON, so that it can be sent to another process. */
export interface Contract {
  /** `embedded`, or the folder that it was read from. */
  source: string;
  routes: Route[];
  recordings: Recording[];
}
