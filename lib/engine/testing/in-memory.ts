import { sha256 } from "../../protocol/sha256";
import { planChanges, targetsOf } from "../plan/plan-changes";
import { repairLocally } from "../plan/safe-fixes";
import { entryOfBytes, entryOfText } from "../snapshot";

export const V3 = { protocol: 3, normalizeEol: false };

/** Snapshots of a workspace that holds these files: texts, bytes, or ready snapshots. */
export function snapshotsOf(actions, files) {
  const names = Object.keys(files);
  const snapshotOf = (path) => {
    const file = Object.hasOwn(files, path) ? files[path] : undefined;
    if (file?.entry) return { real_path: path, ...file };
    if (file !== undefined)
      return { real_path: path, entry: typeof file === "string" ? entryOfText(file) : entryOfBytes(file) };
    const by = names.find((name) => path.startsWith(`${name}/`));
    if (by) return { real_path: path, entry: { type: "blocked", by } };
    const items = names
      .filter((name) => name.startsWith(`${path}/`))
      .map((name) => ({ type: "file", path: name, size: files[name].length, sha256: sha256(files[name]) }));
    return {
      real_path: path,
      entry: items.length > 0 ? { type: "folder", items, over_limit: false } : { type: "absent" },
    };
  };
  return Object.fromEntries(targetsOf(actions).map(({ path }) => [path, snapshotOf(path)]));
}

/** Plans actions; with `fix`, after a local repair. `failures` are always those of the first attempt. */
export function plan(actions, files, { fix = false, ...overrides } = {}) {
  const options = { ...V3, ...overrides };
  const snapshots = snapshotsOf(actions, files);
  const first = planChanges(actions, snapshots, options);
  const failures = first.ok ? [] : first.failures;
  const repaired = fix ? repairLocally(actions, snapshots, options, failures) : null;
  const last = repaired ? planChanges(repaired, snapshots, options) : first;
  const changes = last.ok ? last.changes : [];
  return { snapshots, changes, failures, failure: failures[0], code: last.ok ? null : failures[0].code };
}

export function editAction(text, edits, path = "f") {
  return { kind: "EDIT_FILE", path, base_sha256: sha256(text), edits };
}

/** Runs one edit or several on a text. `text` is the result, or null if it was refused. */
export function edit(text, edits, options) {
  return withText(plan([editAction(text, [edits].flat())], { f: text }, options), text);
}

export function patch(text, diff, options) {
  const action = { kind: "PATCH_FILE", path: "f", base_sha256: sha256(text), patch: diff };
  return withText(plan([action], { f: text }, options), text);
}

export function update(text, content, options) {
  return withText(plan([{ kind: "UPDATE_FILE", path: "f", content }], { f: text }, { protocol: 1, ...options }), text);
}

function withText(result, original) {
  return { ...result, text: result.code ? null : (result.changes[0]?.text ?? original) };
}

/** The new text of each path that a plan changes; null where it leaves nothing. */
export function filesAfter({ changes, snapshots }) {
  return Object.fromEntries(
    changes.flatMap(({ op, path, to, text }) =>
      op === "move"
        ? [
            [path, null],
            [to, text ?? snapshots[path].entry.text],
          ]
        : [[path, text ?? null]],
    ),
  );
}
