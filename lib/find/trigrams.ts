// A few bits for each file that rule it out of most searches unread. ASCII letters count without their case.

const MIN_BYTES = 32;
const MAX_BYTES = 16 * 1024;
/** Source text has about one new trigram in five bytes, so this leaves a third of the bits set. */
const TEXT_BYTES_A_BYTE = 16;
const SPREAD = 0x9e3779b1;

/** One bit for each run of three bytes in a file. */
export function trigramFilter(bytes: Uint8Array): Uint8Array {
  const size = 2 ** Math.ceil(Math.log2(Math.min(MAX_BYTES, MIN_BYTES + bytes.length / TEXT_BYTES_A_BYTE)));
  const filter = new Uint8Array(size);
  const shift = shiftFor(filter);
  let run = 0;
  for (let at = 0; at < bytes.length; at += 1) {
    run = withByte(run, bytes[at] ?? 0);
    const bit = Math.imul(run, SPREAD) >>> shift;
    filter[bit >>> 3] = (filter[bit >>> 3] ?? 0) | (1 << (bit & 7));
  }
  return filter;
}

/** Makes the test of whether a file may hold all of these texts. It never says no to one that does. */
export function mayHold(texts: string[]): (filter: Uint8Array) => boolean {
  const hashes = texts.flatMap((text) => {
    let run = 0;
    return Array.from(Buffer.from(text), (byte) => {
      run = withByte(run, byte);
      return Math.imul(run, SPREAD);
    }).slice(2);
  });
  return (filter) => {
    const shift = shiftFor(filter);
    return hashes.every((hash) => (filter[hash >>> (shift + 3)] ?? 0) & (1 << ((hash >>> shift) & 7)));
  };
}

function withByte(run: number, byte: number): number {
  return ((run << 8) | byte | 0x20) & 0xffffff;
}

function shiftFor(filter: Uint8Array): number {
  return Math.clz32(filter.length * 8) + 1;
}
