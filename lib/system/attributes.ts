// Extended attributes, among which Linux keeps a file's ACL.
import { libcFunction, UNSUPPORTED } from "./libc";
import { errnoFrom, reasonOf } from "./system-error";

/** By name, in base64. */
type Attributes = Record<string, string>;

/** The kernel's own: a copy would be false, or is refused. macOS marks most files with the program that opened them. */
const DERIVED = /^(security\.(ima|evm)|com\.apple\.(macl|provenance))$/;

// As macOS declares them. Linux has fewer of the last parameters, which are always zero here, and ignores the rest.
const list = libcFunction("long listxattr(const char *, void *, size_t, int)");
const get = libcFunction("long getxattr(const char *, const char *, void *, size_t, uint32_t, int)");
const set = libcFunction("int setxattr(const char *, const char *, const void *, size_t, uint32_t, int)");
const remove = libcFunction("int removexattr(const char *, const char *, int)");

/** Empty on other systems than those two, and on a file system that has none. */
export function readAttributes(file: string): Attributes {
  if (process.platform !== "linux" && process.platform !== "darwin") return {};
  if (errnoFrom(() => list(file, null, 0, 0), UNSUPPORTED)) return {};
  const names = String(bytesFrom((buffer, size) => list(file, buffer, size, 0))).split("\0");
  const valueNamed = (name: string): string =>
    bytesFrom((buffer, size) => get(file, name, buffer, size, 0, 0)).toString("base64");
  return Object.fromEntries(
    names.filter((name) => name && !DERIVED.test(name)).map((name) => [name, valueNamed(name)]),
  );
}

/** Gives a new file these attributes, and takes away any ACL that it only inherited from its folder. */
export function writeAttributes(file: string, wanted: Attributes): void {
  const present = readAttributes(file);
  for (const name of Object.keys(present)) {
    if (name.startsWith("system.posix_acl_") && !(name in wanted)) remove(file, name, 0);
  }
  for (const [name, value] of Object.entries(wanted)) {
    const bytes = Buffer.from(value, "base64");
    try {
      if (present[name] !== value) set(file, name, bytes, bytes.length, 0, 0);
    } catch (error) {
      throw new Error(`it would lose its attribute ${name}: ${reasonOf(error)}`);
    }
  }
}

/** Given no buffer, these calls say how large it must be. */
function bytesFrom(fill: (buffer: Buffer | null, size: number) => number): Buffer {
  const buffer = Buffer.alloc(fill(null, 0));
  return buffer.length === 0 ? buffer : buffer.subarray(0, fill(buffer, buffer.length));
}
