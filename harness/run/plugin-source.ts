// Reads the plugin's source for a run, as it is now.

import { InputError } from "../../cases/format/io/input-error.ts";
import type { Subject } from "../plan/subject.ts";
import type { Options } from "./config-file.ts";

/** The subject with what the source says of its contract. A source that is named and says nothing is an error. */
export async function withPluginSource(subject: Subject, options: Options): Promise<Subject> {
  const paths = [options["plugin-source"] ?? subject.target.source ?? []].flat();
  if (paths.length === 0) return subject;
  const { contract, target } = subject;
  const { openApi } = contract;
  if (!openApi) {
    throw new InputError(
      `${paths.join(", ")}: a plugin's source is read only for a target with an OpenAPI contract, and ${target.name} has none.`,
    );
  }
  // A run without a source does not load the parser.
  const [{ readSource }, { namedBy }, { factsOf, isAbout }] = await Promise.all([
    import("../source/read.ts"),
    import("../source/files.ts"),
    import("../source/facts.ts"),
  ]);
  const read = await readSource(paths, namedBy(options.command, options.cwd));
  const source = factsOf(read, contract.routes, "rpc" in openApi && Boolean(openApi.rpc));
  if (!isAbout(read, source)) {
    throw new InputError(
      `${paths.join(", ")}: has none of the contract's routes, so it is not the source of this bridge's plugin.`,
    );
  }
  const { decodesQueryTwice = openApi.decodesQueryTwice } = source;
  return { ...subject, source, contract: { ...contract, openApi: { ...openApi, decodesQueryTwice } } };
}
