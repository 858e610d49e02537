import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** A folder with these files, which goes when the test ends. */
export function folderOf(files) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "source-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  return root;
}

/** A plugin on the JDK's server. The first of its `statements` is on line 3. */
export const javaPlugin = (statements, members = "", { twice = false } = {}) => `class Plugin {
  void start(HttpServer server) {
    ${statements}
  }
  ${members}
  static Map<String, String> query(HttpExchange x) { return pairs(x.getRequestURI().${twice ? "getQuery" : "getRawQuery"}()); }
  static Map<String, String> form(HttpExchange x) { return pairs(new String(x.getRequestBody().readAllBytes())); }
  static Map<String, String> pairs(String text) {
    Map<String, String> found = new HashMap<>();
    for (String pair : text.split("&")) {
      String[] halves = pair.split("=", 2);
      if (halves.length == 2) found.put(halves[0], URLDecoder.decode(halves[1], UTF_8));
    }
    return found;
  }
  static void say(HttpExchange x, String text) { x.sendResponseHeaders(200, 0); x.getResponseBody().write(text.getBytes()); }
}`;
