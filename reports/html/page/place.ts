import { counted } from "../../plain-text.ts";
import type { StoredPart } from "../page-data.ts";
import { type Child, h } from "./dom.ts";

/** All that is on view lies in the URL's fragment, so any of it can be linked to and Back works. */
export interface Place {
  view?: string;
  q?: string;
  case?: string;
  /** Of the list, from 1. Default: the page that has the open case. */
  page?: string;
}

export function currentPlace(): Place {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function hrefOf(place: Place): string {
  const fields = new URLSearchParams(Object.entries(place).filter(([, value]) => value));
  return `#${String(fields).replace(/%(2F|3A|40)/g, decodeURIComponent)}`;
}

/** Moves without adding to the history, as suits each key press. */
export function replacePlace(place: Place): void {
  history.replaceState(null, "", hrefOf(place));
  dispatchEvent(new PopStateEvent("popstate"));
}

export function link(place: Place, ...children: Child[]): HTMLAnchorElement {
  return h("a", { href: hrefOf(place) }, children);
}

/** A link to a file that lies beside the page. */
export function fileLink(path: string): HTMLAnchorElement {
  return h("a", { href: hrefOfFile(path) }, path);
}

export function storedLink({ file, bytes }: StoredPart): HTMLAnchorElement {
  const packed = file.endsWith(".gz") ? ", gzipped" : "";
  return h("a", { href: hrefOfFile(file) }, `The whole message (${counted(bytes, "byte")}${packed})`);
}

/** The prefix keeps any name from being read as a scheme. */
function hrefOfFile(path: string): string {
  return `./${path.replace(/[%?#]/g, encodeURIComponent)}`;
}
