import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { shortened } from "../plain-text.ts";
import type { PageData } from "./page-data.ts";

const MAX_CHARS = 4000;

/** How every page begins, by which the harness tells its own from a file of the same name. */
export const PAGE_START = '<!doctype html>\n<html lang="en">\n<meta name="generator" content="ghidra-mcp-harness">\n';

/**
 * The whole of report.html. No text from a run is ever markup: it travels as JSON, and the script makes text nodes of
 * it. Besides, the policy lets nothing load and nothing else run.
 */
export function htmlDocument(data: PageData): string {
  const [script, style] = [asset("page.js"), asset("page.css")];
  const policy = `default-src 'none'; base-uri 'none'; script-src '${digest(script)}'; style-src '${digest(style)}'`;
  const json = JSON.stringify(data, (_, value) => (typeof value === "string" ? shortened(value, MAX_CHARS) : value));
  const verdict = (data.run ?? data.benches[0])?.verdict.word ?? "No results";
  return `${PAGE_START}<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${verdict} · ghidra-harness</title>
<style>${style}</style>
<body>
<noscript><p>${verdict}. The rest of this report needs JavaScript. Download it and open it in a browser.</p></noscript>
<script type="application/json" id="data">${json.replaceAll("<", "\\u003c")}</script>
<script>${script}</script>
</body>
</html>
`;
}

/** A browser hashes an inline block after it has made each line end a line feed. */
function asset(name: string): string {
  return readFileSync(packagePath("dist/reports/html", name), "utf8").replaceAll("\r\n", "\n");
}

function digest(text: string): string {
  return `sha256-${createHash("sha256").update(text).digest("base64")}`;
}
