import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";

export const PHONE = { viewport: { width: 320, height: 640 } };

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const places = ["chromium", "google-chrome"].flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env.CHROMIUM ?? places.find((place) => existsSync(place));
  if (!found)
    throw new Error("These tests need Chromium. Install it, as with `apt-get install chromium`, or set CHROMIUM.");
  return found;
}

/** Returns a function that opens a folder's page. Any error on it, or request for another file, fails the test. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
  });
  afterAll(() => browser?.close());

  return async (folder, fragment = "", options = {}) => {
    const url = pathToFileURL(join(folder, "report.html")).href;
    const page = await browser.newPage({ offline: true, ...options });
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => problems.push(message.text()));
    page.on("request", (request) => request.url().split("#")[0] === url || problems.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    await page.goto(`${url}#${fragment}`);
    return page;
  };
}

/** Goes to a fragment, and returns once the page has drawn it. */
export function goTo(page, fields) {
  return page.evaluate(
    (fragment) => {
      history.pushState(null, "", `#${fragment}`);
      dispatchEvent(new PopStateEvent("popstate"));
    },
    String(new URLSearchParams(fields)),
  );
}

/** Follows the link of this name with the keyboard, and returns once the page has drawn its place. */
export async function follow(page, name) {
  const link = page.getByRole("link", { name, exact: true }).first();
  const href = await link.evaluate((each) => each.href);
  await link.press("Enter");
  await page.waitForURL((url) => url.href === href);
}

export const texts = (page, selector) => page.locator(selector).allTextContents();
export const listed = (page) => texts(page, "ol a > :last-child");
export const rowsOf = (page) =>
  page.locator("tbody tr").evaluateAll((rows) => rows.map(({ cells }) => [...cells].map((cell) => cell.textContent)));

/** The beginning of each of these elements whose content is wider than it is. */
export function cutOff(page, selector) {
  return page
    .locator(selector)
    .evaluateAll((all) =>
      all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.outerHTML.slice(0, 80)),
    );
}
