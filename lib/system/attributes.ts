// Extended attributes, among which Linux keeps a file's ACL. Node has no calls of its own for them.
import type * as Xattr from "@napi-rs/xattr";
import { loadNative } from "./package-root";

/** By name, in base64. */
export type Attributes = Record<string, string>;

/** The kernel works these out from the file's bytes, so a copy would be false. */
const DERIVED = /^security\.(ima|evm)$/;

let loaded: typeof Xattr | undefined;

function xattr(): typeof Xattr {
  loaded ??= loadNative<typeof Xattr>("@napi-rs/xattr");
  return loaded;
}

/** Empty on Windows, and on a file system that has none. */
export function readAttributes(file: string): Attributes {
  if (process.platform === "win32") return {};
  const { listAttributesSync, getAttributeSync } = xattr();
  let names: string[];
  try {
    names = listAttributesSync(file).filter((name) => !DERIVED.test(name));
  } catch (error) {
    if (/not supported|not implemented/i.test(String(error))) return {};
    throw error;
  }
  return Object.fromEntries(names.map((name) => [name, getAttributeSync(file, name)?.toString("base64") ?? ""]));
}

/** Gives a new file these attributes, and takes away any ACL that it only inherited from its folder. */
export function writeAttributes(file: string, wanted: Attributes): void {
  const present = readAttributes(file);
  for (const name of Object.keys(present)) {
    if (name.startsWith("system.posix_acl_") && !(name in wanted)) xattr().removeAttributeSync(file, name);
  }
  for (const [name, value] of Object.entries(wanted)) {
    try {
      if (present[name] !== value) xattr().setAttributeSync(file, name, Buffer.from(value, "base64"));
    } catch (error) {
      throw new Error(`it would lose its attribute ${name} (${String(error)})`);
    }
  }
}
