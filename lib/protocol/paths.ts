import { MAX_PATH_CHARS } from "./limits";
import { type Result, refuse, succeed } from "./result";
import { countCharacters, shorten } from "./unicode";

const PROTECTED_TREES = new Set(["secrets", ".ssh", ".aws", ".git", ".papa-yu", ".env"]);
const PROTECTED_NAME = /^\.(npmrc|netrc|envrc)$|^id_(rsa|ecdsa|ed25519)|\.(pem|key|p12|pfx)$/;
const ENV_TEMPLATE = /\.(example|sample|template)$/;

/** The one spelling of a workspace path: forward slashes, and no empty or `.` segment. Links are not looked at. */
export function normalizePath(raw: string): Result<string> {
  const slashed = raw.replaceAll("\\", "/");
  const segments = slashed.split("/").filter((segment) => segment !== "" && segment !== ".");
  const path = segments.join("/");
  const reason = whyInvalid(slashed, segments);
  if (reason) {
    const shown = JSON.stringify(shorten(raw, 80));
    return refuse("ERR_INVALID_PATH", `The path ${shown} ${reason}. Give a path relative to the workspace.`);
  }
  const length = countCharacters(path);
  if (length > MAX_PATH_CHARS) {
    return refuse("ERR_PATH_TOO_LONG", `The path has ${length} characters, and the limit is ${MAX_PATH_CHARS}.`);
  }
  return succeed(path);
}

function whyInvalid(slashed: string, segments: string[]): string | null {
  const first = segments[0] ?? "";
  if (/\p{Cc}/u.test(slashed)) return "holds a control character";
  if (!slashed.isWellFormed()) return "holds half a character";
  if (slashed.startsWith("/")) return "is absolute";
  if (segments.every((segment) => segment.trim() === "")) return "names no file or folder";
  if (first === "~") return "starts at the home folder";
  if (/^[a-z]:/i.test(first)) return "starts with a drive letter";
  if (segments.includes("..")) return "has a `..` segment";
  return null;
}

/** Whether a normalised path may hold secrets or tool state, going by its name alone. */
export function isProtectedPath(path: string): boolean {
  const segments = path.split("/").map(foldName);
  if (segments.some((segment) => PROTECTED_TREES.has(segment))) return true;
  const name = segments.at(-1) ?? "";
  return PROTECTED_NAME.test(name) || (name.startsWith(".env.") && !ENV_TEMPLATE.test(name));
}

/** Some file systems ignore letter case, and Windows also ignores dots and spaces that end a name. */
function foldName(name: string): string {
  return name
    .toUpperCase()
    .toLowerCase()
    .replace(/(?<![. ])[. ]+$/, "");
}
