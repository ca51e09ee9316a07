import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { edit, hookedProject } from "./testing/hooked-project";

const [GOOD, BROKEN] = ["a = 1\nb = (2)\n", "a = 1\nb = (2\n"];
const FILES = { "a.py": GOOD, "b.py": GOOD, "pkg/c.json": "[1]\n", "was-broken.py": BROKEN };

/** A file's clock is coarser than ours. Between real events, a process has to start. */
const tick = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 12);

describe.for(["a repository", "a folder inside a repository", "a plain folder"])("in %s", (place) => {
  function session() {
    const project = hookedProject("claude-code", FILES);
    const { send, read, write, workspace, top } = project;
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    const git = (...words: string[]) =>
      place !== "a plain folder" &&
      execFileSync("git", [...identity, ...words], { cwd: workspace.root, env: { PATH: process.env.PATH } });
    const commit = () => git("add", ".") && git("commit", "--quiet", "--message=Work");
    git("init", "--quiet", place === "a repository" ? "." : top);
    commit();
    fs.mkdirSync(workspace.dataFolder);
    const call = (told: object, work: () => void, tool_response: string) => {
      tick();
      send("PreToolUse", told);
      tick();
      work();
      tick();
      send("PostToolBatch", { tool_calls: [{ ...told, tool_response }] });
      tick();
    };
    return {
      ...project,
      commit,
      git,
      ask: () => send("UserPromptSubmit", {}),
      shell: (work: () => void) => call({ tool_name: "Bash", tool_input: { command: "make" } }, work, ""),
      replace: (file: string, old: string, fresh: string) =>
        call(
          edit(old + fresh, old, fresh, file),
          () => write(file, read(file).replace(old, fresh)),
          "It has been updated.",
        ),
      stop: (stop_hook_active = false) => send("Stop", { stop_hook_active }),
    };
  }
  const named = (answer): string[] => answer?.reason.match(/^\S+(?= does not parse)/gm).sort() ?? [];

  if (place !== "a plain folder") {
    test("git runs no filter that the repository names", () => {
      const { git, write, ask, top } = session();
      const ran = path.join(top, "ran").replaceAll("\\", "/");
      git("config", "filter.own.clean", `tee "${ran}"`);
      write(".gitattributes", "* filter=own\n");
      write("a.py", GOOD.replace("1", "7"));
      ask();
      expect(fs.existsSync(ran)).toBe(false);
    });

    test("a file that commands rename and break counts, and a new one does not", () => {
      const { ask, shell, write, stop, commit, workspace } = session();
      write("long.py", `c = 3\n${GOOD}`);
      commit();
      ask();
      shell(() => {
        fs.rmSync(path.join(workspace.root, "long.py"));
        write("renamed.py", `c = 3\n${BROKEN}`);
        write("fixture.py", "x = (\n");
      });
      expect(named(stop())).toEqual(["renamed.py"]);
    });
  }

  test("a slow machine still notes a small project's files when a turn starts", () => {
    const { ask, shell, write, stop } = session();
    write("new.json", "[1]\n");
    let now = 0;
    const clock = vi.spyOn(performance, "now").mockImplementation(() => 2000 * now++);
    onTestFinished(() => clock.mockRestore());
    ask();
    shell(() => write("new.json", "[1\n"));
    expect(named(stop())).toEqual(["new.json"]);
  });

  test("what a tool or a command broke is told once, with its line", () => {
    const { ask, replace, shell, write, commit, stop } = session();
    ask();
    replace("a.py", "(2)", "(2");
    shell(() => {
      write("pkg/c.json", "[1\n");
      commit();
    });
    expect(stop(true)).toBeNull();
    const answer = stop();
    expect(answer).toEqual({ decision: "block", reason: expect.stringMatching(/a\.py .* at line 2.*b = \(2\n/s) });
    expect(named(answer)).toEqual(["a.py", "pkg/c.json"]);
    expect(stop()).toBeNull();
    ask();
    expect(stop()).toBeNull();

    replace("a.py", "(2", "(3)");
    shell(() => write("a.py", BROKEN));
    expect(named(stop())).toEqual(["a.py"]);
  });

  test("nothing is said of what was mended, removed, broken before, or broken by the user", () => {
    const { ask, replace, shell, write, stop, workspace } = session();
    write("b.py", BROKEN);
    ask();
    replace("a.py", "(2)", "(2");
    replace("was-broken.py", "a = 1", "a = 2");
    write("pkg/c.json", "[1\n");
    shell(() => {
      write("a.py", GOOD);
      write("b.py", `${BROKEN}c = 3\n`);
      write("fixture.py", BROKEN);
    });
    expect(stop()).toBeNull();

    write("a.py", BROKEN);
    ask();
    shell(() => fs.rmSync(path.join(workspace.root, "b.py")));
    expect(stop()).toBeNull();
  });

  test("a file that no commit has counts, and so does a turn that was cut short", () => {
    const { ask, shell, write, stop } = session();
    write("new.py", GOOD);
    write("was-broken.py", GOOD);
    ask();
    shell(() => {
      for (const file of ["new.py", "was-broken.py"]) write(file, BROKEN);
    });
    ask();
    expect(named(stop())).toEqual(["new.py", "was-broken.py"]);
  });
});

test.for([
  ["codex", "UserPromptSubmit", "PreToolUse", "Bash", "Stop", "Read the file around line 1."],
  ["gemini-cli", "BeforeAgent", "BeforeTool", "run_shell_command", "AfterAgent", "a = (1 < 2"],
])(
  "%s is told in its own event, with no line that it would escape",
  ([agent, start, before, tool_name, end, lines]) => {
    const { send, write } = hookedProject(agent, FILES);
    send(start, {});
    send(before, { tool_name, tool_input: { command: "make" } });
    tick();
    write("a.py", "a = (1 < 2\n");
    tick();
    expect(send(end, {})).toEqual({ decision: "block", reason: expect.stringContaining(lines) });
  },
);
