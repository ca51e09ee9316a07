import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { asUtf8, decodeDocument } from "./decode-document";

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

async function streamed(bytes: Uint8Array): Promise<string> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of asUtf8(Readable.from([...bytes].map((byte) => Uint8Array.of(byte))))) chunks.push(chunk);
  return Buffer.concat(chunks).toString();
}

test("a stream is read however it is cut, and broken UTF-16 never becomes U+FFFD", async () => {
  expect(await streamed(Buffer.from(`\uFEFF${TEXT}`, "utf16le").swap16())).toBe(TEXT);
  expect(await streamed(Buffer.from(TEXT))).toBe(TEXT);
  expect(await streamed(Buffer.from("{}"))).toBe("{}");
  for (const broken of ["\uFEFFa\uD83Db", "\uFEFFa\uD83D"]) {
    await expect(streamed(Buffer.from(broken, "utf16le"))).rejects.toThrow("not valid UTF-16LE");
  }
});
