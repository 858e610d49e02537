import { packagePath } from "../../cases/format/io/package-path.ts";

/** Fills in `${harness.NAME}`, for the places that exist only once a run has begun. */
export function withPlaces<Value>(value: Value, places: Record<string, string | undefined>): Value {
  const known: typeof places = { node: process.execPath, package: packagePath(), ...places };
  const filled = JSON.stringify(value).replace(/\$\{harness\.(\w+)\}/g, (written, name: string) =>
    Object.hasOwn(known, name) ? JSON.stringify(known[name] ?? "").slice(1, -1) : written,
  );
  return JSON.parse(filled);
}
