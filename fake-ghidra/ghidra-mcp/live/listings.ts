import type { Arguments, Reader } from "./reader.ts";

/** The routes into which ghidra-mcp has merged these listings, each with the arguments that ask the same of it. */
const MERGED: Record<string, (args: Arguments) => [path: string, args: Arguments]> = {
  ...Object.fromEntries(
    ["classes", "data_items", "external_locations", "segments"].map((kind) => [
      `/list_${kind}`,
      (args: Arguments) => ["/list_program_items", { ...args, kind }],
    ]),
  ),
  "/list_data_types": ({ category, ...args }) => ["/find_data_types", { ...args, kind: category }],
  "/list_property_maps": (args) => ["/list_properties", args],
};

/** Reads a route, or the one that has taken its place if the plugin no longer has it. */
export async function readListing(reader: Reader, path: string, args: Arguments): ReturnType<Reader["read"]> {
  const successor = MERGED[path]?.(args);
  return (await reader.read(path, args)) ?? (successor && reader.read(...successor));
}
