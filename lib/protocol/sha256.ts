import { sha256 as portableSha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { isRecord } from "./is-record";

// Node's own hash is far faster, but importing it would keep this module out of the browser.
const nodeCrypto = globalThis.process?.getBuiltinModule?.("node:crypto");

/** The SHA-256 of bytes, or of a text's UTF-8 form, as lower-case hex. */
export function sha256(data: Uint8Array | string): string {
  if (nodeCrypto) return nodeCrypto.hash("sha256", data);
  return bytesToHex(portableSha256(typeof data === "string" ? new TextEncoder().encode(data) : data));
}

export function isSha256(text: string): boolean {
  return /^[0-9a-f]{64}$/.test(text);
}

/** The hash of a value's JSON, in which the order of keys does not count. */
export function digestOfJson(json: unknown): string {
  const sortKeys = (_key: string, value: unknown): unknown =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return sha256(JSON.stringify(json, sortKeys));
}
