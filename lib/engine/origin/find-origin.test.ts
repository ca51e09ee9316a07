import { expect, test } from "vitest";
import type { Action } from "../../protocol/reply";
import { sha256 } from "../../protocol/sha256";
import type { LineRange } from "../failure";
import { type PastAttempt, withOrigins } from "./find-origin";

const OLD = "def total():\n    amount = sum(prices)\n    return amount\n";
const NEW = OLD.replace("sum(prices)", "net_of(basket)");
const MISS = { code: "ERR_EDIT_BEFORE_NOT_FOUND", cause: "differs", action_index: 0, edit_index: 0 };

const edit = (before: string, after = "pass", path = "a.py"): Action => ({
  kind: "EDIT_FILE",
  path,
  edits: [{ anchor: "", before, after }],
});
const attempt = (trace_id: string, action: Action, text: string | null, landed = false): PastAttempt => ({
  trace_id,
  actions: [action],
  texts: new Map(text === null ? [] : [[action.path, text]]),
  landed,
  failures: landed ? [] : [MISS],
});
const originOf = (now: PastAttempt, earlier: PastAttempt[], shown: LineRange[] | null = null) => {
  const [failure] = withOrigins({ ...now, shown: () => shown }, earlier);
  return [failure?.origin, failure?.origin_trace_id].filter(Boolean).join(" ");
};

const changer = attempt("changer", edit("sum(prices)", "net_of(basket)"), OLD, true);
const bystander = attempt("bystander", edit("return amount", "return  amount"), NEW, true);

test("an old version names the edit that changed it, for an edit, a hunk or a hash", () => {
  const history = [changer, bystander];
  expect(originOf(attempt("now", edit("amount = sum(prices)\nreturn amount"), NEW), history)).toBe(
    "old_version changer",
  );
  const patch: Action = { kind: "PATCH_FILE", path: "a.py", patch: "@@\n-    amount = sum(prices)\n+    pass\n" };
  expect(originOf(attempt("now", patch, NEW), history)).toBe("old_version changer");
  const stale = attempt("now", { ...patch, base_sha256: sha256(OLD) }, NEW);
  stale.failures = [{ ...MISS, code: "ERR_BASE_MISMATCH", cause: "stale" }];
  expect(originOf(stale, history)).toBe("old_version changer");
});

test("with no text of the file, what an edit took out still shows an old version", () => {
  const blind = attempt("changer", edit("amount = sum(prices)", "amount = 0"), null, true);
  expect(originOf(attempt("now", edit("def total():\n    amount = sum(prices)"), null), [blind])).toBe(
    "old_version changer",
  );
});

test("a change that no edit made is not blamed on one", () => {
  const earlier = attempt("other", edit("def total():", "def whole():"), OLD, true);
  const [failure] = withOrigins(attempt("now", edit("amount = sum(prices)"), NEW), [earlier]);
  expect(failure?.origin_message).toContain("a command, a person or an undo");
});

test("a repeat, an edit that never landed, and another file", () => {
  const failed = attempt("failed", edit("invented_line()", "amount = discounted(prices)"), OLD);
  expect(originOf(attempt("now", edit("invented_line()"), OLD), [failed])).toBe("repeat failed");
  expect(originOf(attempt("now", edit("amount = discounted(prices)"), OLD), [failed])).toBe("failed_edit failed");
  const elsewhere = attempt("b", edit("x", "y", "b.py"), "x\nrate = lookup(region)\n", true);
  expect(originOf(attempt("now", edit("rate = lookup(region)"), OLD), [elsewhere])).toBe("other_file b");
});

test("lines that were never shown, and no origin where nothing shows one", () => {
  const now = attempt("now", edit("amount = add_up(prices)"), OLD);
  now.failures = [{ ...MISS, lines: { start: 2, end: 2 } }];
  expect(originOf(now, [], [])).toBe("unseen");
  expect(originOf(now, [], [{ start: 1, end: 1 }])).toBe("unseen");
  expect(originOf(now, [bystander], [{ start: 1, end: 2 }])).toBe("");
  expect(originOf(now, [changer])).toBe("");
});

test("a lost anchor is traced too, and text that the file has is in no other file", () => {
  const anchored = (anchor: string) => ({
    ...attempt(
      "now",
      { kind: "EDIT_FILE", path: "a.py", edits: [{ anchor, before: "return amount", after: "" }] },
      NEW,
    ),
    failures: [{ ...MISS, code: "ERR_EDIT_ANCHOR_NOT_FOUND", cause: "absent" }],
  });
  expect(originOf(anchored("amount = sum(prices)"), [changer])).toBe("old_version changer");
  expect(originOf(anchored("def made_up():"), [attempt("b", edit("x", "y", "b.py"), OLD, true)])).toBe("");
});
