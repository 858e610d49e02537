import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { quote } from "shlex";
import { packagePath } from "../../cases/format/io/package-path.ts";
import type { ReaProfile } from "./profile.ts";

export interface Installation {
  /** For GHIDRA_INSTALL_DIR. */
  ghidra: string;
  /** For JAVA_HOME. */
  java: string;
  /** Where each run of analyzeHeadless reports to the harness. */
  socket: string;
}

/** Writes as much of a Ghidra and a JDK as REA looks at. */
export function install(folder: string, { ghidraVersion, javaVersion }: ReaProfile): Installation {
  const [ghidra, java, socket] = [join(folder, "ghidra"), join(folder, "jdk"), join(folder, "launch.sock")];
  const write = (file: string, text: string, mode: number): void => {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${text}\n`, { mode });
  };
  const script = (file: string, ...lines: string[]): void => write(file, ["#!/bin/sh", ...lines].join("\n"), 0o755);
  const words = (...each: string[]): string => each.map(quote).join(" ");
  const relay = packagePath("dist/fake-ghidra/rea/analyze-headless.js");
  const refusal = '{ echo "This is a fake JDK, which only tells its version." >&2; exit 1; }';
  const properties = [`java.home = ${java}`, `java.version = ${javaVersion}`, "sun.arch.data.model = 64"];

  write(join(ghidra, "Ghidra/application.properties"), `application.version=${ghidraVersion}`, 0o644);
  script(join(ghidra, "support/analyzeHeadless"), `exec ${words(process.execPath, relay, socket)} "$@"`);
  script(join(java, "bin/javac"), refusal);
  script(
    join(java, "bin/java"),
    `[ "$*" = "-XshowSettings:properties -version" ] || ${refusal}`,
    `printf '    %s\\n' ${words(...properties)} >&2`,
  );
  return { ghidra, java, socket };
}
