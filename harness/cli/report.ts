import { existsSync, realpathSync } from "node:fs";
import { InputError } from "../../cases/format/io/input-error.ts";
import { plain } from "../../reports/plain-text.ts";
import { checkShards, mergeShards, type SavedRun } from "../run/merge-shards.ts";
import { DEFAULT_OUT, lockFolder } from "../store/out-folder.ts";
import { RunFolder } from "../store/run-folder.ts";
import { refuseBrokenSeal } from "../store/seal.ts";
import { judge } from "./judge.ts";

export async function report([path, ...more]: [string, ...string[]], { out }: { out?: string }): Promise<void> {
  const first = open(path);
  const isWhole = more.length === 0 && !first.manifest.shard;
  const destination = new RunFolder(out ?? (isWhole ? path : DEFAULT_OUT));
  if (!isWhole) await merge([first, ...more.map(open)], destination);
  else if (!isSameFolder(first.folder, destination)) await copy(first, destination);
  await judge(destination.path);
}

async function merge(given: [SavedRun, ...SavedRun[]], out: RunFolder): Promise<void> {
  const shards = await checkShards(given);
  if (shards.some(({ folder }) => isSameFolder(folder, out))) {
    throw new InputError(`${out.path}: holds one of the shards, which the merge would replace. Choose another --out.`);
  }
  const unlock = await lockFolder(out.path);
  await mergeShards(shards, out);
  unlock();
  console.log(plain(`Merged ${shards.length} shards into ${out.path}.`));
}

async function copy({ manifest, folder }: SavedRun, out: RunFolder): Promise<void> {
  await refuseBrokenSeal(manifest, folder);
  const unlock = await lockFolder(out.path);
  out.begin(manifest, []);
  out.copySessions(manifest.sessions, folder);
  out.saveManifest(manifest, []);
  unlock();
}

function open(path: string): SavedRun {
  const folder = new RunFolder(path);
  return { folder, manifest: folder.readManifest() };
}

function isSameFolder(existing: RunFolder, other: RunFolder): boolean {
  return existsSync(other.path) && realpathSync(existing.path) === realpathSync(other.path);
}
