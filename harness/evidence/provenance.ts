import { existsSync, realpathSync } from "node:fs";
import type { Config } from "../../cases/format/config.ts";
import { digestOfJson } from "../../cases/format/io/digest.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { maskText } from "../../cases/format/io/secrets.ts";
import { builtInTargets, loadTarget } from "../../cases/format/load-target.ts";
import type { Provenance } from "../../cases/format/provenance.ts";
import { contractPaths } from "../../fake-ghidra/ghidra-mcp/load.ts";
import { isOpenApiFile } from "../../fake-ghidra/openapi/read.ts";
import { readCgroupLimits } from "../bench/caps/cgroup.ts";
import { checkoutFor } from "../run/options.ts";
import type { RunSettings } from "../session/settings.ts";
import { bindingOf, locateServer } from "./binding.ts";
import { changesSince, fingerprint } from "./fingerprint.ts";
import { pathInRepository, repositoryRoot } from "./repository.ts";

/** Fingerprints the source before a run. Returns the function that does so again after it. */
export async function watchSource(
  options: Config,
  { settings, secrets }: { settings: RunSettings; secrets: readonly string[] },
  facts: Pick<Provenance, "filteredOut" | "wroteBaseline">,
): Promise<() => Promise<Provenance>> {
  const { source: named = [], baseline, snapshot, target, contract: contractFolder, cases = [] } = options;
  const root = await repositoryRoot();
  // This comes first, since a launcher may write a lock file when it is first used.
  const server = await locateServer(settings);
  const isBuiltIn = target === undefined || builtInTargets().includes(target);
  const targetFiles = isBuiltIn ? [] : [target];
  const { contract: ofTarget, suiteFolders: folders = [] } = isBuiltIn ? {} : loadTarget(target);
  const isUsers = (path: string): boolean => !path.startsWith(packagePath("cases"));
  const contractFile =
    contractFolder ?? (ofTarget && isUsers(ofTarget) ? ofTarget : checkoutFor(options, settings.target));
  const suiteFolders = folders.filter(isUsers);
  const inputs = [
    baseline ?? [],
    snapshot && existsSync(snapshot) ? snapshot : [],
    targetFiles,
    cases,
    suiteFolders,
    contractFile === undefined ? [] : isOpenApiFile(contractFile) ? contractFile : contractPaths(contractFile),
  ];
  const source = await fingerprint(root, named, inputs.flat());
  const isInSource = (file: string): boolean => {
    const wanted = pathInRepository(root, realpathSync(file));
    return source.files.some(({ path }) => path === wanted);
  };
  const { contract, startSeconds, stepSeconds } = settings;
  const binding = bindingOf(server, root, source);
  const before = {
    source,
    binding: "unbound" in binding ? { unbound: maskText(binding.unbound, secrets) } : binding,
    isTargetBound: targetFiles.every(isInSource),
    contractSha256: digestOfJson({ ...contract, source: undefined }),
    ...facts,
    caps: { startSeconds, stepSeconds, cgroups: [readCgroupLimits()] },
  };
  // The run's verdicts are worth having even if its source can no longer be read.
  const changes = () => changesSince(source, root).catch(({ message }: Error) => [message.replace(/\.$/, "")]);
  return async () => ({ ...before, changes: await changes() });
}
