import { readFileSync } from "node:fs";
import { dirname } from "node:path";

export interface Mount {
  path: string;
  type: string;
  options: string[];
}

export function readMounts(): Mount[] {
  const rows = readFileSync("/proc/self/mountinfo", "utf8").trim().split("\n");
  return rows.map((row) => {
    const fields = row.split(" ");
    const [path = "", options = ""] = fields.slice(4);
    return {
      path: path.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8))),
      type: fields[fields.indexOf("-") + 1] ?? "",
      options: options.split(","),
    };
  });
}

/** The mount on which a real path lies. Of two in one place, the later covers the earlier. */
export function mountOf(path: string, mounts: Mount[]): Mount | undefined {
  for (const folder of withParents(path)) {
    const mount = mounts.findLast((each) => each.path === folder);
    if (mount) return mount;
  }
  return undefined;
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

/** The path itself comes first. */
export function withParents(path: string): string[] {
  return path === dirname(path) ? [path] : [path, ...withParents(dirname(path))];
}
