import { expect, test } from "vitest";
import { formatAfter, upgradeDocument } from "./upgrades";

const CHAIN = [({ name, ...rest }) => ({ ...rest, names: [name] }), (old) => ({ ...old, count: old.names.length })];
const upgraded = (document) => upgradeDocument(document, CHAIN, "The list");

test("each upgrade raises the number by one", () => {
  expect([formatAfter([]), formatAfter(CHAIN)]).toEqual([1, 3]);
});

test.each([{ name: "a" }, { format: 1, name: "a" }, { format: 2, names: ["a"] }])(
  "%j goes through the upgrades that it lacks, and gets today's number",
  (document) => expect(upgraded(document)).toEqual({ ok: true, value: { format: 3, names: ["a"], count: 1 } }),
);

test.each([3, 0, 1.5, "2", null])("a document of format %j is left to its schema, uncopied", (format) => {
  const document = { format };
  expect(upgraded(document).value).toBe(document);
});

test("a newer document is refused, and so is one that an upgrade can't read", () => {
  expect(upgraded({ format: 4 })).toMatchObject({
    code: "ERR_NEWER_FORMAT",
    message: "The list has format 4, and this release reads format 3. Upgrade papayu-web.",
  });
  expect(upgraded({ format: 2 })).toMatchObject({ code: "ERR_UNREADABLE", message: "The list is malformed." });
});
