import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { digestOfFile, sha256 } from "../../cases/format/io/digest.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import type { Source, SourceFile } from "../../cases/format/provenance.ts";
import { notSource } from "./not-source.ts";
import { isUnder, type Listed, listFiles, pathInRepository, repositoryRoot } from "./repository.ts";

/** Fingerprints the paths that a user named, and those of the run's inputs that a clone would have too. */
export async function fingerprint(root: string, named: readonly string[], inputs: readonly string[]): Promise<Source> {
  const paths = new Set<string>();
  for (const given of named) {
    const refusal = (problem: string): InputError => new InputError(`--source ${given || '""'}: ${problem}.`);
    if (!existsSync(given)) throw refusal("no such file or folder. Check the path");
    const path = pathInRepository(root, given);
    if (path === undefined) throw refusal(`lies outside the repository at ${root}. Run from inside its own`);
    if ((await listFiles(root, [path])).length === 0) throw refusal("is empty, or git ignores all of it");
    paths.add(path);
  }
  const inside = inputs.flatMap((input) => pathInRepository(root, input) ?? []);
  const files = await readFiles(root, [...paths, ...inside]);
  const holdsFiles = (folder: string): boolean => files.some(({ path }) => isUnder(path, folder));
  if (![...paths].some(holdsFiles)) {
    throw new InputError(`--source ${named.join(" ")}: holds no source. Changelogs, runs and evidence do not count.`);
  }
  const beyond = inside.filter((input) => holdsFiles(input) && ![...paths].some((path) => isUnder(input, path)));
  return { paths: [...paths].sort(), inputs: [...new Set(beyond)].sort(), files };
}

/** A sentence for each file in which the working tree differs from a fingerprint. */
export async function changesSince({ paths, inputs, files }: Source, root?: string): Promise<string[]> {
  const before = new Map(files.map((file) => [file.path, file]));
  const current = await readFiles(root ?? (await repositoryRoot()), [...paths, ...inputs]);
  const now = new Map(current.map((file) => [file.path, file]));
  return [...new Set([...before.keys(), ...now.keys()])].sort().flatMap((path) => {
    const [was, is] = [before.get(path), now.get(path)];
    if (!was) return `${path} was added`;
    if (!is) return `${path} was removed`;
    if (was.sha256 !== is.sha256) return `${path} was changed`;
    return was.mode === is.mode ? [] : `${path} changed its mode, from ${was.mode ?? "plain"} to ${is.mode ?? "plain"}`;
  });
}

/** What a link points to inside the repository is read too, since the server would read it through the link. */
async function readFiles(root: string, paths: readonly string[]): Promise<SourceFile[]> {
  const isLeftOut = notSource(root);
  const files = new Map<string, SourceFile>();
  for (let wanted = paths; wanted.length > 0; ) {
    const linked: string[] = [];
    for (const listed of await listFiles(root, wanted)) {
      if (files.has(listed.path) || isLeftOut(listed.path)) continue;
      const { file, link } = await readFile(root, listed).catch((error: NodeJS.ErrnoException) => {
        throw error.code ? new InputError(`${listed.path}: cannot be read (${error.code}).`) : error;
      });
      if (file) files.set(file.path, file);
      if (link) linked.push(...destinations(root, listed.path, link));
    }
    wanted = linked;
  }
  return [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

async function readFile(root: string, listed: Listed): Promise<{ file?: SourceFile; link?: string }> {
  const { path, recorded, hasModeBits, hasLinks } = listed;
  const full = join(root, path);
  const stats = lstatSync(full, { throwIfNoEntry: false });
  if (!stats && path.includes("\ufffd")) throw new InputError(`${path}: this file's name is not UTF-8. Rename it.`);
  // The files of a folder that has taken a tracked file's place are listed by themselves.
  if (!stats || stats.isDirectory()) return {};
  if (stats.isSymbolicLink() || (recorded === "link" && !hasLinks)) {
    const link = stats.isSymbolicLink() ? readlinkSync(full) : readFileSync(full, "utf8");
    return { file: { path, sha256: sha256(link), mode: "link" }, link };
  }
  if (!stats.isFile()) throw new InputError(`${path}: is neither a file nor a link. Remove it.`);
  const isExecutable = hasModeBits ? (stats.mode & 0o100) !== 0 : recorded === "executable";
  return { file: { path, sha256: await digestOfFile(full), ...(isExecutable && { mode: "executable" }) } };
}

function destinations(root: string, path: string, link: string): string[] {
  const next = resolve(root, dirname(path), link);
  return [next, ...(existsSync(next) ? [realpathSync(next)] : [])].flatMap(
    (each) => pathInRepository(root, each) ?? [],
  );
}
