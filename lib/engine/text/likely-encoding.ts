import { analyse } from "chardet";
import { utf16ByBom } from "../../protocol/decode-document";

const SAMPLE_BYTES = 8192;

/** A guess at the encoding of bytes that are not UTF-8 text, by a name that iconv knows; null for binary data. */
export function likelyEncoding(bytes: Uint8Array): string | null {
  if (bytes[0] === 0xff && bytes[1] === 0xfe && bytes[2] === 0 && bytes[3] === 0) return "UTF-32";
  // Given the plain name, iconv reads the byte order from the BOM, and drops it.
  if (utf16ByBom(bytes)) return "UTF-16";
  if (bytes.includes(0)) return utf16ByZeros(bytes.subarray(0, SAMPLE_BYTES));
  const guesses = analyse(linesBeyondAscii(bytes));
  return guesses.find(({ name }) => !/^(UTF|ASCII|ISO-2022)/.test(name))?.name ?? "windows-1252";
}

/** Source code in UTF-16 is mostly ASCII, so every other byte is zero. */
function utf16ByZeros(sample: Uint8Array): string | null {
  const zerosAt = (parity: number): number => sample.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  if (Math.max(even, odd) < sample.length / 4 || Math.min(even, odd) > sample.length / 50) return null;
  return odd > even ? "UTF-16LE" : "UTF-16BE";
}

/** The code around a few foreign words would make every file look like English in Latin-1. */
function linesBeyondAscii(bytes: Uint8Array): Uint8Array {
  const sample: number[] = [];
  for (let at = 0; at < bytes.length && sample.length < SAMPLE_BYTES; at += 1) {
    if ((bytes[at] ?? 0) < 0x80) continue;
    sample.push(0x20);
    for (; at < bytes.length && bytes[at] !== 0x0a && sample.length < SAMPLE_BYTES; at += 1) {
      sample.push(bytes[at] ?? 0);
    }
  }
  return Uint8Array.from(sample);
}
