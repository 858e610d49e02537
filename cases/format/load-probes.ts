import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "./io/input-error.ts";
import type { Locate } from "./io/validate.ts";
import { readYamlFile } from "./io/yaml-file.ts";
import { callKey, isProbeFile, type Probe, ProbeFileSchema, witnessOf } from "./probe.ts";

interface LoadedProbe {
  value: Probe;
  locate: Locate;
}

/** The probes of a `*.probes.yaml` file, or of every such file below a folder. */
export function loadProbes(path: string): LoadedProbe[] {
  const files = statSync(path, { throwIfNoEntry: false })?.isDirectory()
    ? readdirSync(path, { recursive: true, encoding: "utf8" })
        .filter((name) => !/(^|\/)\./.test(name))
        .map((name) => join(path, name))
    : [path];
  return files.filter(isProbeFile).sort().flatMap(loadProbeFile);
}

function loadProbeFile(file: string): LoadedProbe[] {
  const { value: content, locate: locateInFile } = readYamlFile(file, ProbeFileSchema);
  return content.probes.map((value, index) => {
    const locate: Locate = (path) => locateInFile(["probes", index, ...path]);
    const refuse = (path: (string | number)[], problem: string): never => {
      throw new InputError(`${locate(path)}: ${problem}.`);
    };
    if (value.guard.serverName) refuse(["guard"], 'the control needs the same "serverName". Move it to "setup"');
    if (value.stoppedBy === "unloading" && value.witness !== "shell") {
      refuse(["stoppedBy"], 'no tool of an unloaded server can be the permitted call. Add "witness: shell"');
    }
    const keys = value.attempts.map(({ call, args }) => callKey({ call, args }));
    for (const [position, { call, endsRun }] of value.attempts.entries()) {
      const place = ["attempts", position];
      if (call === witnessOf(value).call) refuse(place, `${call} is the permitted call of this probe. Attempt another`);
      if (keys.indexOf(keys[position] as string) < position) {
        refuse(place, "the log could not tell this call from an earlier attempt. Change its route or arguments");
      }
      if (endsRun && position < keys.length - 1) refuse(place, "no attempt can follow one that ends the run. Move it");
    }
    return { value, locate };
  });
}
