// A sweep calls every tool, and a tool may delete what it can reach. So in the sandbox each file is read-only, or lies
// under an overlay that goes when the sandbox ends. Overlays let launchers and servers write what they usually write.
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { launcherCaches } from "./environment.ts";
import { type Isolation, works } from "./isolation.ts";

/** These hold no files of the user's. */
const KERNEL_FOLDERS = ["/proc", "/sys", "/dev"];
/** No server has a reason to write here, so these need no overlay. */
const SYSTEM_FOLDER = /^\/(proc|sys|dev|run|boot|etc|usr|s?bin|lib\w*|snap|lost\+found)$/;
/** The sandbox's own memory-backed folder covers one of these. */
const SCRATCH_PLACES = ["/dev/shm", "/mnt", "/media", "/srv"];

const PROTECT = `set -e
scratch="$1"; shift
mount -n -t tmpfs -o mode=1777 scratch "$scratch"
n=0
while [ "$1" != -- ]; do
  n=$((n + 1)); own="$scratch/.mounts/$n"
  case "$1" in
    hold) mkdir -p "$3"; mount -n --rbind "$2" "$3" ;;
    restore) mount -n --rbind "$2" "$3" ;;
    read-only) mount -n -o remount,bind,ro "$2" 2>/dev/null || [ ! -w "$2" ] ;;
    overlay)
      # The lower layer is bound to a plain name first, since a comma or a colon in a path would end the option.
      mkdir -p "$own/lower" "$own/upper" "$own/work"
      chmod --reference="$2" "$own/upper"
      chmod u+rwx "$own/upper"
      { mount -n --bind "$2" "$own/lower" &&
        mount -n -t overlay -o "lowerdir=$own/lower,upperdir=$own/upper,workdir=$own/work$3" overlay "$2"; } 2>/dev/null || true ;;
    restore-unless-overlaid) [ -w "$3" ] || mount -n --rbind "$2" "$3" ;;
  esac
  shift 3
done
shift
# The shell still stands in the folder that the overlay now covers.
cd "$(pwd -P)"
exec "$@"`;

interface Access {
  /** Where the sandbox's writes to its own `logs` folder arrive. */
  logs: string;
  /** Folders that stay as they are outside, under their own names. */
  shared: string[];
}

interface ProtectedSandbox {
  prefix: string[];
  /** A folder of the sandbox alone, for temporary files. It holds `logs`. */
  scratch: string;
}

/** The same namespaces, in which no change to a file lasts, apart from those that `access` allows. */
export function withFilesProtected({ kind, prefix }: Isolation, access: Access): ProtectedSandbox {
  const real = (paths: string[]): string[] =>
    paths.filter((path) => existsSync(path)).map((path) => realpathSync(path));
  const [logs = access.logs] = real([access.logs]);
  const [shared, caches] = [real(access.shared), real(launcherCaches())];
  const needed = real([".", homedir(), tmpdir(), "/var/tmp", "/dev/shm"]);
  const inUse = [...real([".", process.execPath, packagePath()]), logs, ...shared];
  const scratch = real(SCRATCH_PLACES).find((place) => !inUse.some((path) => isWithin(path, place)));
  if (!scratch) throw new Error(`The sandbox needs one of ${SCRATCH_PLACES.join(", ")} for its temporary files.`);
  const mounts = mountPoints();
  const overlays = foldersToOverlay([...needed, ...caches], mounts).filter((folder) => !isWithin(scratch, folder));

  if (kind === "bubblewrap") {
    const bound = (folders: string[]): string[] => folders.flatMap((folder) => ["--bind", folder, folder]);
    const sandboxWith = (layers: string[]): string[] => [
      ...["bwrap", "--ro-bind", "/", "/", "--dev-bind", "/dev", "/dev", ...layers],
      ...[...bound(shared), "--tmpfs", scratch, "--bind", logs, join(scratch, "logs")],
      ...prefix.slice(prefix.indexOf("--unshare-net")),
    ];
    const overlaid = sandboxWith(overlays.flatMap((folder) => ["--overlay-src", folder, "--tmp-overlay", folder]));
    return { scratch, prefix: works({ kind, prefix: overlaid }) ? overlaid : sandboxWith(bound(caches)) };
  }

  const held = (folder: string): string => join(scratch, ".held", String([...shared, ...caches].indexOf(folder)));
  // Only root may keep an overlay's own attributes in the place that it uses by default.
  const overlayOptions = prefix.includes("--user") ? ",userxattr" : "";
  const steps = [
    ["hold", logs, join(scratch, "logs")],
    ...[...shared, ...caches].map((folder) => ["hold", folder, held(folder)]),
    ...mounts
      .filter((mount) => !isWithin(mount, scratch))
      .filter((mount) => mount === "/dev/shm" || !KERNEL_FOLDERS.some((folder) => isWithin(mount, folder)))
      .map((mount) => ["read-only", mount, ""]),
    ...overlays.map((folder) => ["overlay", folder, overlayOptions]),
    // Where there can be no overlay, launchers still have to write to their caches, which hold none of the user's work.
    ...caches.map((folder) => ["restore-unless-overlaid", held(folder), folder]),
    ...shared.map((folder) => ["restore", held(folder), folder]),
  ];
  return {
    scratch,
    prefix: prefix.toSpliced(prefix.indexOf("sh"), 0, "sh", "-c", PROTECT, "sh", scratch, ...steps.flat(), "--"),
  };
}

/** An overlay would hide what is mounted below it, so it goes on the outermost folders that have nothing mounted there. */
function foldersToOverlay(needed: string[], mounts: string[]): string[] {
  const withParents = (path: string): string[] => (path === "/" ? [] : [path, ...withParents(dirname(path))]);
  const topLevel = readdirSync("/", { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const candidates = [...new Set([...topLevel.map(({ name }) => `/${name}`), ...needed.flatMap(withParents)])]
    .filter((folder) => !SYSTEM_FOLDER.test(folder))
    .filter((folder) => !mounts.some((mount) => mount !== folder && isWithin(mount, folder)));
  return candidates.filter((folder) => !candidates.some((outer) => outer !== folder && isWithin(folder, outer)));
}

function mountPoints(): string[] {
  const rows = readFileSync("/proc/self/mountinfo", "utf8").trim().split("\n");
  const unescaped = (path = ""): string =>
    path.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
  return [...new Set(["/", ...rows.map((row) => unescaped(row.split(" ")[4]))])];
}

function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}
