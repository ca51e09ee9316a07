// The one place where a reply, trace, golden or log becomes text. Nothing is guessed, and no character is replaced.
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { messageOf, type Result, refuse, succeed } from "./result";

/** The bytes that the longest BOM takes. */
const BOM_BYTES = 3;

function decoderFor(opening: Uint8Array): TextDecoder {
  return new TextDecoder(getBOMEncoding(opening) ?? "utf-8", { fatal: true });
}

function notValid({ encoding }: TextDecoder): string {
  return `The text is not valid ${encoding.toUpperCase()}`;
}

/** Reads text as people save it: UTF-8, or UTF-16 with a BOM. The BOM is dropped. */
export function decodeDocument(bytes: Uint8Array): Result<string> {
  const decoder = decoderFor(bytes);
  try {
    return succeed(decoder.decode(bytes));
  } catch {
    return refuse("ERR_UNREADABLE", `${notValid(decoder)}. Save it as UTF-8.`);
  }
}

/** A file of JSON, with its own text. */
export function decodeJson(bytes: Uint8Array): Result<{ json: string; value: unknown }> {
  const text = decodeDocument(bytes);
  if (!text.ok) return text;
  try {
    return succeed({ json: text.value, value: JSON.parse(text.value) });
  } catch (error) {
    if (text.value.trim() === "") return refuse("ERR_UNREADABLE", "The file is empty.");
    return refuse("ERR_UNREADABLE", `The file is not valid JSON: ${messageOf(error)}.`);
  }
}

/** `decodeDocument` for a stream, which comes out as UTF-8. Broken UTF-16 throws, as a failed read would. */
export async function* asUtf8(source: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let held: Uint8Array = new Uint8Array();
  let decoder: TextDecoder | undefined;
  for await (const chunk of source) {
    // Chunks are held back until they are long enough to show a BOM.
    held = decoder || held.length === 0 ? chunk : Uint8Array.from([...held, ...chunk]);
    if (held.length >= BOM_BYTES) decoder ??= decoderFor(held);
    if (decoder) yield recode(decoder, held);
  }
  yield decoder ? recode(decoder) : recode(decoderFor(held), held);
}

/** With no chunk, it ends the stream. UTF-8 is passed on unread, so that one bad line does not cost the others. */
function recode(decoder: TextDecoder, chunk?: Uint8Array): Uint8Array {
  if (decoder.encoding === "utf-8") return chunk ?? new Uint8Array();
  try {
    return new TextEncoder().encode(decoder.decode(chunk, { stream: chunk !== undefined }));
  } catch {
    throw new Error(notValid(decoder));
  }
}
