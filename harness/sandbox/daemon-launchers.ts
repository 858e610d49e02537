import { basename } from "node:path";
import { split } from "shlex";

/** Each asks a service of the machine to run the server, or needs the machine's own namespaces to do so. */
const LAUNCHER = new RegExp(
  `^(${[
    "(docker|podman)(-compose|-remote)?|nerdctl(\\.lima)?|finch|ctr|crictl|kubectl|lima(ctl)?|colima|lxc|incus",
    "systemd-run|machinectl|flatpak-spawn|distrobox(-enter|-host-exec)?",
  ].join("|")})(\\.exe)?$`,
);
/** These run the rest of their words. */
const WRAPPER = /^(env|sudo|doas|exec|command|nice|nohup|setsid|stdbuf|timeout|time)$/;
const WRAPPERS_WORD = /^(-|\w+=|[\d.]+[smhd]?$)/;
const OPTION_WITH_VALUE = /^-[ugC]$/;
const SHELL = /^(ba|da|z|k)?sh$/;

/**
 * The launcher that a command hands its server to, if it is one that cannot work in the sandbox. This is only for a
 * clear message: one that is not known here finds no daemon, and fails by itself.
 */
export function daemonLauncherIn([program = "", ...args]: string[]): string | undefined {
  const name = basename(program);
  if (LAUNCHER.test(name)) return name;
  if (WRAPPER.test(name)) {
    const at = args.findIndex(
      (word, index) => !WRAPPERS_WORD.test(word) && !OPTION_WITH_VALUE.test(args[index - 1] ?? ""),
    );
    return at < 0 ? undefined : daemonLauncherIn(args.slice(at));
  }
  const script = SHELL.test(name) && args.find((_, index) => /^-\w*c$/.test(args[index - 1] ?? ""));
  if (!script) return undefined;
  try {
    // The server is the script's last command.
    return daemonLauncherIn([
      "env",
      ...split(
        script
          .trim()
          .split(/;|&&|\n/)
          .at(-1) ?? "",
      ),
    ]);
  } catch {
    return undefined;
  }
}
