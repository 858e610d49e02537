import { expect, test } from "vitest";
import { remedyFor } from "./remedy.ts";

const REFUSED = ["unshare: unshare failed: Operation not permitted"];

test.each([
  ["darwin", [], {}, "Linux virtual machine"],
  ["win32", [], {}, "WSL 2"],
  ["linux", [], {}, "Install util-linux"],
  ["linux", ["sandbox: 1: eval: ip: not found"], {}, "iproute2"],
  ["linux", REFUSED, { "/proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1" }, "unprivileged_userns=0"],
  ["linux", REFUSED, { "/proc/sys/kernel/unprivileged_userns_clone": "0" }, "userns_clone=1"],
  ["linux", REFUSED, { "/proc/sys/user/max_user_namespaces": "0" }, "user.max_user_namespaces="],
  ["linux", REFUSED, { "/.dockerenv": "", "/proc/sys/kernel/unprivileged_userns_clone": "1" }, "--privileged"],
  ["linux", REFUSED, {}, "Operation not permitted"],
])("on %s, after %j and with %j, the remedy has %s", (platform, complaints, files, remedy) => {
  expect(remedyFor(complaints, { platform, read: (path) => files[path] })).toContain(remedy);
});
