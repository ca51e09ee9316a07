import { expect, test } from "vitest";
import { decodeDocument } from "./decode-document";

const TEXT = '{"summary": "Привет 😀"}\r\n';

test.each([
  ["UTF-8", Buffer.from(TEXT)],
  ["UTF-8 with a BOM", Buffer.from(`\uFEFF${TEXT}`)],
  ["UTF-16LE", Buffer.from(`\uFEFF${TEXT}`, "utf16le")],
  ["UTF-16BE", Buffer.from(`\uFEFF${TEXT}`, "utf16le").swap16()],
])("reads %s", (_name, bytes) => expect(decodeDocument(bytes)).toEqual({ ok: true, value: TEXT }));

test.each([
  ["Latin-1", Buffer.from("été", "latin1")],
  ["UTF-16 that is cut off", Buffer.from("\uFEFFab", "utf16le").subarray(0, 5)],
])("refuses %s rather than lose a character", (_name, bytes) =>
  expect(decodeDocument(bytes).code).toBe("ERR_UNREADABLE"),
);
