import { expect, test } from "vitest";
import { maskJson, maskText } from "./secrets.ts";

const SECRET = 'Zq8x/a+b "c\\d&é=W3mK';
const inJson = (text) => JSON.stringify(text).slice(1, -1);

test("masking keeps JSON valid, whatever the secret looks like", () => {
  const json = JSON.stringify({ id: 1234, text: 'a"b\\c and 1234' });
  expect(JSON.parse(maskJson(json, ['a"b\\c', "1234"]))).toEqual({ id: 1234, text: "[redacted] and [redacted]" });
});

test.each([
  ["a URL", encodeURIComponent(SECRET)],
  ["a form", new URLSearchParams({ k: SECRET }).toString().slice(2)],
  ["Python's quote", encodeURIComponent(SECRET).replace("%2F", "/")],
  ["lower-case escapes", encodeURIComponent(SECRET).replace(/%../g, (code) => code.toLowerCase())],
  ["a URL in a URL", encodeURIComponent(encodeURIComponent(SECRET))],
  ["JSON in JSON", inJson(inJson(SECRET))],
  ["JSON in ASCII", inJson(SECRET).replace("é", "\\u00e9").replace("&", "\\u0026").replace("/", "\\/")],
  ["base64", Buffer.from(SECRET).toString("base64")],
])("a secret is masked as %s spells it", (_, spelt) => {
  expect(maskText(`<${spelt}>`, [SECRET])).toBe("<[redacted]>");
  expect(maskJson(JSON.stringify([`<${spelt}>`]), [SECRET])).toBe('["<[redacted]>"]');
});

test.each(["a", "me", "you"])("a password is masked in the Basic credentials of %s", (user) => {
  const credentials = Buffer.from(`${user}:${SECRET}`).toString("base64");
  expect(maskText(credentials, [SECRET])).toMatch(/^.{2,6}\[redacted\].{0,3}$/);
});

test("a secret as long as a certificate chain is masked", () => {
  const secret = Array.from({ length: 2000 }, (_, index) => `${index}/`).join("");
  expect(maskText(secret, [secret]).replaceAll("[redacted]", "")).toBe("");
});

test("a key is masked by its form alone, and ordinary text is not", () => {
  const key = `sk-ant-${"a1".repeat(12)}`;
  expect(maskText(`used ${key} for Bearer tokens in sk-learn`, [])).toBe(
    "used [redacted] for Bearer tokens in sk-learn",
  );
});
