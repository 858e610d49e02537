import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { type IsOwn, OutputFolder, objectIn } from "../../cases/format/io/outputs.ts";
import { generate, manifestPath } from "../../fixtures/generators/folder.ts";
import { type FixtureKind, GENERATORS } from "../../fixtures/generators/kinds.ts";
import { digest, type Manifest } from "../../fixtures/generators/manifest.ts";

/** Writes a fixture and its manifest. It replaces a file only if the earlier manifest has its digest. */
export async function writeFixture(kind: FixtureKind, folder: string, count?: number): Promise<Manifest> {
  const path = manifestPath(folder, kind);
  const listed = (): Manifest["files"] => {
    const earlier = objectIn(path) as Partial<Manifest>;
    return earlier.kind === kind && Array.isArray(earlier.files) ? earlier.files : [];
  };
  const isGenerated: IsOwn = (file) =>
    listed().some(({ name, sha256 }) => name === basename(file) && sha256 === digest(readFileSync(file)).sha256);
  const outputs = new OutputFolder(folder, [
    [basename(path), () => listed().length > 0],
    [/./, isGenerated],
  ]);
  outputs.claim([basename(path), ...GENERATORS[kind].files]);
  const { files, manifest } = await generate(kind, count);
  outputs.write({
    [basename(path)]: `${JSON.stringify(manifest, null, 2)}\n`,
    ...Object.fromEntries(files.map(({ name, bytes }) => [name, bytes])),
  });
  return manifest;
}
