// The schema drops the keys that it does not know. Most are remarks; these checks find the ones that are not.
import type { ActionKind } from "./action-kinds";
import { shorten } from "./unicode";

type Fields = Record<string, unknown>;

/** Keys that would change what is written, each with the values that say nothing new. Case, `_` and `-` don't count. */
const MEANINGFUL: [key: RegExp, plain: RegExp | null, where?: "content"][] = [
  [/^(?:content|file|transfer|patch)?(?:encoding|charset)$/, /^(?:utf-?8|(?:us-)?ascii|text|plain|none|raw|string)$/i],
  [
    /^(?:is)?(?:base64|binary|escaped|gzip|compressed|executable|regexp?|append|prepend|dryrun|symlink)(?:encoded)?$/,
    null,
  ],
  [/^(?:contentbase64|useregexp?|ignorecase|caseinsensitive|wholewords?|flags|linktarget|bom)$/, null],
  [/^(?:replaceall|all|global|allowmultiple|multiple|alloccurrences)$/, null],
  [/^(?:count|expectedreplacements|occurrences?|occurence|nth)$/, /^1$/],
  [
    /^(?:(?:file|write)?mode|chmod|permissions?)$/,
    /^(?:(?:0o?|100)?644|420|w|write|overwrite|create|replace|text|apply|exact|edit|patch)$/i,
  ],
  [
    /^(?:op|operation|position|where|insert)$/,
    /^(?:replace|write|overwrite|create|update|modify|edit|patch|delete|move|rename)$/i,
  ],
  [/^(?:insert(?:after|before|at|line)|newpath|newname|renameto|moveto|movepath|dest(?:ination)?|to)$/, null],
  [/^(?:eol|lineendings?|newline)$/, /^(?:lf|\n|keep|preserve|auto)$/i],
  [/^(?:content|patch|diff|edits|before|after|oldstring|newstring)$/, null],
  // Beside an edit or a patch, a line number is only a hint. Beside a whole text, it would make that text a part.
  [/^(?:(?:start|end|at)?line(?:number)?|range|offset)$/, null, "content"],
];
/** For these, it is `false` that would change the meaning. */
const MEANINGFUL_IF_FALSE = /^(?:recursive|casesensitive)$/;

const OWN_KEYS: Record<ActionKind, string[]> = {
  CREATE_FILE: ["content"],
  UPDATE_FILE: ["content"],
  DELETE_FILE: ["content"],
  CREATE_DIR: [],
  DELETE_DIR: [],
  MOVE_FILE: ["to"],
  PATCH_FILE: ["patch"],
  EDIT_FILE: ["edits"],
};
const EDIT_KEYS = ["op", "anchor", "before", "after", "occurrence", "replace_all"];
const READ_AT_TOP = ["actions", "summary", "context_requests", "memory_patch"];
const NAMES_FILE = /^(?:path|file|filename|filepath)$/;
const CARRIES_CHANGE = /^(?:content|patch|diff|edits|before|after|oldstring|newstring|search|replace|to)$/;
const MAX_DEPTH = 5;

export function isRecord(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The place of a key that the protocol lacks, and that would change what an action does. Each action has passed the schema. */
export function findMeaningfulKey(top: Fields, actions: unknown): string | null {
  if (!Array.isArray(actions) || actions.length === 0) return null;
  const shared = Object.keys(top).find((key) => /^(?:encoding|dry_?run)$/i.test(key) && isMeaningful(key, top));
  if (shared) return shared;
  for (const [index, action] of actions.filter(isRecord).entries()) {
    const edits = action.kind === "EDIT_FILE" && Array.isArray(action.edits) ? action.edits.filter(isRecord) : [];
    // An action with no edits has a code of its own.
    if (action.kind === "EDIT_FILE" && edits.length === 0) continue;
    const own = meaningfulIn(action, OWN_KEYS[action.kind as ActionKind]);
    if (own) return `actions[${index}].${own}`;
    for (const [at, edit] of edits.entries()) {
      const elsewhere = Object.keys(edit).find(
        (key) => NAMES_FILE.test(plain(key)) && edit[key] && edit[key] !== action.path,
      );
      const key = meaningfulIn(edit, EDIT_KEYS) ?? elsewhere;
      if (key) return `actions[${index}].edits[${at}].${key}`;
    }
  }
  return null;
}

/** The place of an action that stands outside the list of actions, and is not a copy of one in it. */
export function findStrayAction(top: Fields, actions: unknown): string | null {
  const listed = Array.isArray(actions) ? actions.filter(isRecord) : [];
  let copies: Set<string> | undefined;
  const isStray = (fields: Fields): boolean => {
    copies ??= new Set(listed.map((action) => JSON.stringify(action)));
    return !copies.has(JSON.stringify(fields));
  };
  const search = (value: unknown, place: string, depth: number): string | null => {
    if (typeof value !== "object" || value === null || value === actions || depth > MAX_DEPTH) return null;
    if (isRecord(value) && isActionLike(value)) return isStray(value) ? place || "the top level" : null;
    for (const [key, inner] of Object.entries(value)) {
      if (depth === 0 && READ_AT_TOP.includes(key)) continue;
      const found = search(inner, place || `\`${shorten(key, 40)}\``, depth + 1);
      if (found) return found;
    }
    return null;
  };
  const inActions = listed.map(({ edits, ...rest }) => Object.values(rest));
  return search(top, "", 0) ?? search(inActions, "a key of another action", 1);
}

/** Whether an object says what to do to a file, rather than only naming one. */
export function isActionLike(fields: Fields): boolean {
  const keys = Object.keys(fields).flatMap((key) => (isEmpty(fields[key]) ? [] : plain(key)));
  if (!keys.some((key) => NAMES_FILE.test(key))) return false;
  const kind = fields.kind ?? fields.type ?? fields.action;
  return (
    keys.some((key) => CARRIES_CHANGE.test(key)) || (typeof kind === "string" && /^[A-Z]+_(?:FILE|DIR)$/.test(kind))
  );
}

function meaningfulIn(fields: Fields, known: string[]): string | undefined {
  const key = Object.keys(fields).find((each) => !known.includes(each) && isMeaningful(each, fields));
  return key && shorten(key, 40);
}

function isMeaningful(key: string, fields: Fields): boolean {
  const [name, value] = [plain(key), fields[key]];
  if (MEANINGFUL_IF_FALSE.test(name)) return value === false;
  if (
    isEmpty(value) ||
    (value === fields.path && fields.kind !== "MOVE_FILE") ||
    (value === fields.to && fields.kind === "MOVE_FILE")
  )
    return false;
  return MEANINGFUL.some(
    ([pattern, plainValue, where]) =>
      pattern.test(name) &&
      (where === undefined || !isEmpty(fields[where])) &&
      (typeof value === "object" || !plainValue?.test(String(value))),
  );
}

function isEmpty(value: unknown): boolean {
  return !value || (Array.isArray(value) && value.length === 0);
}

function plain(key: string): string {
  return key.toLowerCase().replace(/[-_]/g, "");
}
