import { type Result, refuse, succeed } from "./result";

/** Reads a reply, trace or golden as people save it: UTF-8, or UTF-16 with a BOM. Drops the BOM; is never lossy. */
export function decodeDocument(bytes: Uint8Array): Result<string> {
  const encoding = utf16ByBom(bytes) ?? "UTF-8";
  try {
    return succeed(new TextDecoder(encoding, { fatal: true }).decode(bytes));
  } catch {
    return refuse("ERR_UNREADABLE", `The text is not valid ${encoding}. Save it as UTF-8.`);
  }
}

export function utf16ByBom(bytes: Uint8Array): "UTF-16LE" | "UTF-16BE" | null {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "UTF-16LE";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "UTF-16BE";
  return null;
}
