import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { codexSession, envelope } from "../testing/made-up-logs";
import { CWD, FILE, scene } from "../testing/scene";

describe("a Codex log", () => {
  const patch = (...lines: string[]) => envelope("*** Update File: a.py", ...lines);
  const notFound = `apply_patch verification failed: Failed to find expected lines in ${CWD}/a.py:\nx`;
  const script = (text: string) => `text(await tools.apply_patch(${text}));`;

  test("has patches in a tool, a heredoc and a script, and one that took the first of two matches", async () => {
    const { start, shell, call } = codexSession(CWD);
    const tripled = FILE.replace("* 2", "* 3");
    const twice = patch("@@", "-    return n * 2", "+    return n * 3");
    const changes = {
      [`${CWD}/a.py`]: { type: "update", unified_diff: "@@ -5,1 +5,1 @@\n-def tax(n):\n+def duty(n):\n" },
    };
    const traces = await scene().tracesOf([
      ...start("Triple it."),
      ...shell("sed -n '1,3p' a.py", "def price(n):\n    return n * 2\n\n"),
      ...shell("nl -ba a.py | sed -n '4,200p'", "     4\t\n     5\tdef tax(n):\n     6\t    return n * 2\n"),
      ...call(
        "shell",
        { command: ["bash", "-lc", `apply_patch <<'EOF'\n${twice}EOF`] },
        '{"output":"Success","metadata":{"exit_code":0}}',
      ),
      ...call("apply_patch", patch("@@", "-def  tax(n):", "+def duty(n):"), notFound),
      ...call(
        "exec",
        script(JSON.stringify(patch("@@ def fee(n):", "-    return n * 2", "+    pass"))),
        "Script failed\napply_patch verification failed: Failed to find context 'def fee(n):' in a.py",
      ),
      ...call("exec", script("lines.join('\\n')"), `Script failed\n${notFound}`),
      ...call("exec", script("lines.join('\\n')"), "Script completed", [{ type: "FileChange", changes }]),
    ]);
    expect(traces).toMatchObject([
      {
        goal: "Triple it.",
        model: "gpt-test",
        usage: { input_tokens: 100 },
        outcome: "applied",
        before: FILE,
        after: tripled,
        damage: [{ kind: "ambiguous", line: 2 }],
      },
      { error_code: "ERR_PATCH_APPLY_FAILED", before: tripled, file_text: "rebuilt" },
      { error_code: "ERR_EDIT_ANCHOR_NOT_FOUND", cause: expect.any(String) },
      { error_code: "ERR_PATCH_APPLY_FAILED", cause: null, error_message: expect.stringContaining("computed") },
      { outcome: "applied", after: tripled.replace("tax", "duty"), kinds: [] },
    ]);
  });

  test("keeps the order of a script that catches a miss, and no secret that a computed patch's error quotes", async () => {
    const { start, call } = codexSession(CWD);
    const [bad, good] = ["x", "def tax(n):"].map((line) => script(`\`${patch("@@", `-${line}`, "+y")}\``));
    const changes = { "a.py": { type: "update", unified_diff: "@@ -5,1 +5,1 @@\n-def tax(n):\n+y\n" } };
    const traces = await scene().tracesOf([
      ...start("Go."),
      ...call(
        "exec",
        `try { ${bad} } catch (error) { text(error) } ${good}`,
        `Script completed\n${notFound.replace("\nx", "\nx\n")}`,
        [{ type: "FileChange", changes }],
      ),
      ...call("exec", script("made"), `Script failed\n${notFound.replace("a.py:\nx", ".env:\nTOKEN=hunter2")}`),
    ]);
    expect(traces.map(({ outcome, error_code }) => `${outcome} ${error_code}`).sort()).toEqual([
      "applied null",
      "failed ERR_PATCH_APPLY_FAILED",
      "failed ERR_PROTECTED_PATH",
    ]);
    expect(JSON.stringify(traces)).not.toContain("hunter2");
  });

  test("takes a file that was never read from the commit, and runs nothing that the repository names", async () => {
    const { tracesOf, commit, git, workspace, home } = scene({ "a.py": FILE, "gone.py": "x = 1\n" });
    const { start, call } = codexSession(CWD, commit());
    // A partial clone fetches an object that it lacks, with the program that its configuration names.
    const [marker, blob] = [path.join(home, "ran"), git("rev-parse", "HEAD:gone.py")];
    fs.rmSync(path.join(workspace.root, ".git/objects", blob.slice(0, 2), blob.slice(2)));
    const named = {
      "core.fsmonitor": `touch ${marker}`,
      "remote.origin.uploadpack": `touch ${marker}`,
      "remote.origin.url": home,
      "remote.origin.promisor": "true",
    };
    for (const [key, value] of Object.entries(named)) git("config", key, value);
    const traces = await tracesOf([
      ...start("Go."),
      ...call("apply_patch", patch("@@", "-def fee(n):", "+x"), notFound),
      ...call(
        "apply_patch",
        envelope("*** Update File: gone.py", "@@", "-y", "+z"),
        notFound.replace("a.py", "gone.py"),
      ),
    ]);
    expect(traces).toMatchObject([{ file_text: "rebuilt", before: FILE }, { file_text: "unknown" }]);
    expect(fs.existsSync(marker)).toBe(false);
  });
});
