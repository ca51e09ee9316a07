// What may leave for a model, an agent, a receiver of traces or a committed file. Every way out asks here.
//
// A git-ignored or credential file is withheld whole. Of any other text, a line that holds a secret is left out. It is
// never masked, because a model writes a mask back into the file.
import type { Failure } from "../engine/failure";
import { isRecord } from "../protocol/is-record";
import { isCredentialPath, isProtectedPath, normalizePath } from "../protocol/paths";
import type { Secret } from "./named-values";
import { findSecrets, type ScanOptions } from "./scan";

/** A file that is about to be quoted. A path may be listed once for each of its versions. */
export interface QuotedFile {
  path: string;
  text?: string | null;
  /** Whether it is git-ignored or generated, as a snapshot says. */
  generated?: boolean;
}

/** The parts of a failure, in a run or in a trace, that quote a file. */
interface Evidence
  extends Pick<Failure, "path" | "message" | "origin_message" | "lines" | "excerpt" | "passages" | "nearest"> {
  cause: string | null;
  candidates?: { line: number; edit: object | null }[];
  fix?: object;
}

/** Knows the secrets of some files, and so finds them also where a quote has lost the name or the marks around them. */
export interface Gate {
  /** Whether nothing of a file may be quoted. */
  isWithheld(path: string | null): boolean;
  /** Whether a text, or any string in a JSON value, holds a secret. A fix that does is dropped whole. */
  holdsSecret(value: unknown, path?: string): boolean;
  text(text: string, path?: string): string;
  diff(path: string, diff: string): string;
  failure<Given extends Evidence>(failure: Given): Given;
  /** All of the above, for a trace, a reply or a result. What lies in an object with a `path` is taken to be of that file. */
  json<Value>(value: Value): Value;
}

export const WITHHELD_FILE =
  "it is git-ignored, generated or a file of credentials, and is sent only when the user names it";
const AT_A_SECRET =
  "The place holds a secret, so it is not quoted. Edit only the lines that are shown, or ask the user to name the file.";

/** The fields that hold a file's text, in an action, a change or a piece of damage. */
const QUOTING_FIELDS = new Set(["content", "patch", "anchor", "before", "after", "text", "notes", "message"]);
const GAP = /^\[… left out: (it holds [\w ]{1,40}) …\]\r?$/;
/** Any other value, such as `postgres`, may be an ordinary word or number too. Only its own line is then withheld. */
const UNIQUE_VALUE = /^(?:.{10}|(?=.*\d)(?=.*\p{L}).{8})/su;
/** Each costs a pass over every quote. */
const MAX_KNOWN_SECRETS = 2000;

/** The text, with each line that holds a secret replaced by one that says so. Line numbers stay as they were. */
export function withholdSecrets(text: string, options?: ScanOptions): string {
  return withoutLines(text, findSecrets(text, options));
}

/** The same for a file of credentials, none of whose lines may leave. */
export function withholdAll(text: string): string {
  return withoutLines(text, [{ start: 0, end: text.length, kind: "credentials" }]);
}

/** If a line stands for a withheld one, the reason: `it holds a password`. */
export function whyLeftOut(line: string): string | undefined {
  return line.startsWith("[… left") ? GAP.exec(line)?.[1] : undefined;
}

/** A JSON value with each of its strings passed through `withhold`. */
export function withholdInJson<Value>(value: Value, withhold: (text: string) => string): Value {
  return JSON.parse(JSON.stringify(value), (_key, field) => (typeof field === "string" ? withhold(field) : field));
}

/** Whether a file's name, or git, keeps all of it from leaving unless the user names it. */
export function isWithheldFile({ path, generated = false }: QuotedFile): boolean {
  return generated || isCredentialPath(path) || isProtectedPath(path);
}

/** `named` are the paths that the user chose to send, which are quoted freely. `own` are further secrets. */
export function createGate(files: QuotedFile[], named: readonly string[] = [], own: readonly string[] = []): Gate {
  const others = files.filter(({ path }) => !named.includes(path));
  const withheld = new Set(others.filter(isWithheldFile).map(({ path }) => path));
  let secrets: string[] | undefined;
  // Most runs quote nothing, so their files are never scanned.
  const known = (): string[] =>
    (secrets ??= [...new Set([...own, ...others.flatMap(secretsOf)])].slice(0, MAX_KNOWN_SECRETS));
  const isNamed = (path: string | null | undefined): boolean => named.includes(plainPath(path));

  const isWithheld = (path: string | null): boolean =>
    !isNamed(path) && (withheld.has(plainPath(path)) || isWithheldFile({ path: plainPath(path) }));

  const text = (quote: string, path?: string): string =>
    isNamed(path) ? quote : withholdSecrets(quote, { path, known: known() });

  const holdsSecret = (value: unknown, path?: string): boolean =>
    stringsIn(value).some((quote) => text(quote, path) !== quote);

  function diff(path: string, hunks: string): string {
    if (hunks === "" || isNamed(path)) return hunks;
    if (isWithheld(path)) return `[… the changes of ${path} are left out: ${WITHHELD_FILE} …]\n`;
    // The signs would hide a value that stands on the line below its name.
    const lines = hunks.split("\n");
    const bare = text(lines.map((line) => line.replace(/^[ +-]/, "")).join("\n"), path).split("\n");
    return lines.map((line, at) => (whyLeftOut(bare[at] ?? "") ? `${line.slice(0, 1)}${bare[at]}` : line)).join("\n");
  }

  function failure<Given extends Evidence>(whole: Given): Given {
    const { excerpt, passages, nearest, candidates, fix, origin_message, ...bare } = whole;
    const path = whole.path ?? undefined;
    if (isWithheld(whole.path)) {
      const quotes = whole.cause !== null || excerpt !== undefined;
      const message = quotes ? `Nothing of ${path} is quoted: ${WITHHELD_FILE}.` : text(whole.message);
      return { ...bare, message } as Given;
    }
    const shown = excerpt && { ...excerpt, text: text(excerpt.text, path) };
    // A diagnosis quotes single words of the place, and no scanner knows a part of a secret.
    const { start = 1, end = 0 } = whole.lines ?? {};
    const first = shown?.start_line ?? 1;
    const place = shown?.text.split("\n").slice(Math.max(0, start - first), Math.max(0, end - first + 1)) ?? [];
    const isAtSecret = place.some(whyLeftOut) || holdsSecret([nearest?.real, whole.message, origin_message], path);
    const choices = candidates?.map((each) => (holdsSecret(each.edit, path) ? { ...each, edit: null } : each));
    return {
      ...bare,
      ...(isAtSecret ? { message: AT_A_SECRET } : { nearest, origin_message }),
      excerpt: shown,
      passages: passages?.map((each) => ({ ...each, text: text(each.text, path) })),
      candidates: choices,
      fix: holdsSecret(fix, path) ? undefined : fix,
    } as Given;
  }

  function field(value: unknown, key: string, path?: string): unknown {
    if (typeof value === "string") {
      if (path === undefined) return text(value);
      if (key === "diff") return diff(path, value);
      return QUOTING_FIELDS.has(key) && isWithheld(path) ? `[… left out: ${WITHHELD_FILE} …]` : text(value, path);
    }
    if (Array.isArray(value)) return value.map((item) => field(item, key, path));
    if (!isRecord(value)) return value;
    const own = typeof value.path === "string" ? value.path : path;
    const isFailure = "cause" in value && "edit_index" in value && typeof value.message === "string";
    const fields = Object.entries(isFailure ? failure(value as unknown as Evidence) : value);
    return Object.fromEntries(
      fields.map(([name, inner]) => [name, isFailure && name === "message" ? inner : field(inner, name, own)]),
    );
  }

  const json = <Value>(value: Value): Value => field(value, "") as Value;
  return { isWithheld, holdsSecret, text, diff, failure, json };
}

function withoutLines(text: string, secrets: Secret[]): string {
  let kept = "";
  let done = 0;
  for (const { start, end, kind } of secrets) {
    if (end <= done) continue;
    const from = start < done ? done + 1 : text.lastIndexOf("\n", start) + 1;
    const next = text.indexOf("\n", Math.max(from, end - 1));
    const to = next < 0 ? text.length : next;
    const gaps = text
      .slice(from, to)
      .split("\n")
      .map(() => `[… left out: it holds ${kind} …]`);
    kept += text.slice(done, from) + gaps.join("\n");
    done = to;
  }
  return kept + text.slice(done);
}

/** What to look for in a quote of a file: each line of a secret, as it is and as JSON writes it. */
export function secretsOf({ path, text }: QuotedFile): string[] {
  if (!text) return [];
  return findSecrets(text, { path }).flatMap(({ start, end }) => {
    const isShort = !UNIQUE_VALUE.test(text.slice(start, end));
    const lead = isShort ? (/[^\n]*$/.exec(text.slice(Math.max(0, start - 40), start))?.[0] ?? "") : "";
    const lines = (lead + text.slice(start, end)).split("\n").map((line) => line.trim());
    return lines.flatMap((line) => [line, JSON.stringify(line).slice(1, -1)]);
  });
}

function plainPath(written: string | null | undefined): string {
  const path = normalizePath(written ?? "");
  return path.ok ? path.value : (written ?? "");
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
