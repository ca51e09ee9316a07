import { sha256 } from "../../protocol/sha256";

export const replyOf = (actions: object[], summary = "Change it.") => JSON.stringify({ actions, summary });

export const planReply = (summary = "I will change it.") => replyOf([], summary);

export const requestReply = (...context_requests: object[]) =>
  JSON.stringify({ actions: [], summary: "I need more.", context_requests });

/** An edit of the file whose text is `base`. The anchor is `before`, unless `more` gives one. */
export const editAction = (path: string, base: string, before: string, after: string, more: object = {}) => ({
  kind: "EDIT_FILE",
  path,
  base_sha256: sha256(base),
  edits: [{ anchor: before, before, after, ...more }],
});

export const editReply = (...given: Parameters<typeof editAction>) => replyOf([editAction(...given)]);

export const patchReply = (path: string, base: string, before: string, after: string) =>
  replyOf([{ kind: "PATCH_FILE", path, base_sha256: sha256(base), patch: `@@\n-${before}\n+${after}\n` }]);
