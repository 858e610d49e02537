import { join } from "node:path";
import { Argument, Command, InvalidArgumentError } from "commander";
import { InputError } from "../../cases/format/io/input-error.ts";
import { FixtureError } from "../../fixtures/generators/fixture.ts";
import type { FixtureKind } from "../../fixtures/generators/kinds.ts";
import { interruptibly } from "../sandbox/interrupt.ts";
import { DEFAULT_OUT, makeOutFolder } from "../store/out-folder.ts";

const KINDS: FixtureKind[] = ["pe32", "elf64", "answers", "slow-decompile", "rows", "contract"];

interface FixtureOptions {
  count?: number;
  out?: string;
  check?: string | true;
}

export function fixtureCommand(): Command {
  return new Command("fixture")
    .description("generate a test binary, a large listing or a large contract, with a manifest")
    .addArgument(new Argument("<kind>", "what to generate").choices(KINDS))
    .option("--count <n>", "branches of slow-decompile (6000), rows (30000) or routes of a contract (2500)", parseCount)
    .option("--out <dir>", "where to write (default: .ghidra-harness/fixtures/KIND)")
    .option(
      "--check [manifest]",
      "write nothing; exit 1 if the output would differ from the --out folder or this manifest",
    )
    .action(async (kind: FixtureKind, options: FixtureOptions) => {
      try {
        // Ctrl-C ends the compiler, and this process stays to remove the compiler's folder.
        await interruptibly((signal) =>
          runFixture(kind, options).catch((error) => {
            signal.throwIfAborted();
            throw error;
          }),
        );
      } catch (error) {
        throw error instanceof FixtureError ? new InputError(error.message) : error;
      }
    });
}

function parseCount(text: string): number {
  if (!/^-?\d+(\.\d+)?$/.test(text)) throw new InvalidArgumentError("Give a whole number in digits, such as 3000.");
  return Number(text);
}

async function runFixture(kind: FixtureKind, { count, out, check }: FixtureOptions): Promise<void> {
  const { checkFolder, checkManifest, manifestPath } = await import("../../fixtures/generators/folder.ts");
  const folder = out ?? join(DEFAULT_OUT, "fixtures", kind);
  if (check === undefined) {
    if (out === undefined) makeOutFolder(DEFAULT_OUT);
    const { writeFixture } = await import("../store/fixture-folder.ts");
    const { files } = await writeFixture(kind, folder, count);
    for (const { name, size, sha256 } of files) console.log(`${join(folder, name)}  ${size} bytes  sha256 ${sha256}`);
    console.log(manifestPath(folder, kind));
    return;
  }
  const drift = await (check === true ? checkFolder(kind, folder, count) : checkManifest(kind, check, count));
  const verdict = drift.length > 0 ? "differs from its manifest:" : "matches its manifest.";
  console.log([`${kind} ${verdict}`, ...drift].join("\n  "));
  if (drift.length > 0) process.exitCode = 1;
}
