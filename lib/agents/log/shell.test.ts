import { expect, test } from "vitest";
import { resetPaths, statementsOf, writtenFiles } from "./shell-commands";
import { readsOfCommand } from "./shell-reads";

const readsOf = (command: string, output: string, failed = false) =>
  readsOfCommand(statementsOf(command, "/w"), {
    type: "command",
    id: "1",
    at: 0,
    command,
    folder: "/w",
    output,
    failed,
  });
const at = (path: string, start: number | null, ...lines: string[]) => ({ path: `/w/${path}`, start, lines });

test.for<[string, string, object[]]>([
  ["cd src && cat 'a b.py'", "x\n", [{ type: "text", path: "/w/src/a b.py", text: "x\n" }]],
  ["sed -n '4,5p' a.py && sed -n 9p b.py", "d\ne\ni\n", [at("a.py", 4, "d", "e"), at("b.py", 9, "i")]],
  ["git status; echo ---; head -n 2 a.py | tail -n +2", "clean\n---\nb\n", [at("a.py", 2, "b")]],
  [
    "pwd; nl -ba a.py | sed -n '7,9p'; cat -n b.py",
    "/w\n     7\tg\n     1\ta\n",
    [at("a.py", 7, "g"), { ...at("b.py", 1, "a"), reachesEnd: true }],
  ],
  ["rg x; sed -n '4,90p' a.py", "hit\nd\n", [{ ...at("a.py", null, "hit", "d"), isMixed: true }]],
  ["tail -n 1 a.py", "z\n", [{ ...at("a.py", null, "z"), isMixed: false }]],
  [
    "$p='a.py'; Get-Content -Path $p | Select-Object -Skip 2 -First 1",
    "c\r\n\r\n",
    [{ ...at("a.py", 3, "c"), isLossy: true }],
  ],
  ["Set-Location -Path src; (Get-Content a.py)[2..3]", "c\r\nd\r\n", [at("src/a.py", 3, "c", "d")]],
  ["cat a.py | sort", "a\n", []],
  ["cat a.py b.py", "a\nb\n", []],
  ["cat a.py; sed -i s/a/b/ a.py", "a\n", []],
  ["cat > a.py <<'EOF'\ncat b.py\nEOF", "x\n", []],
])("%s shows its lines", ([command, output, reads]) => {
  expect(readsOf(command, output)).toMatchObject(reads);
});

test("output that was cut, or is an error, is no file's whole text", () => {
  expect(readsOf("cat a.py", "a\nb…9 tokens truncated…y\nz\n")).toMatchObject([{ start: null }, { start: null }]);
  expect(readsOf("cat a.py", "cat: a.py: No such file\n", true)).toEqual([]);
});

test.for<[string, string[]]>([
  ["cat > a.py <<'EOF'\nif a > b.c: pass\nEOF", ["a.py"]],
  ["cd src && sed -i 's/a.b/c.d/' a.py b.py 2>/dev/null", ["src/a.py", "src/b.py"]],
  ["python3 - <<'EOF'\np = Path('a.py')\np.write_text(p.read_text())\nEOF", ["a.py"]],
  ["$p = 'a.md'; $text = Get-Content $p -Raw; Set-Content -Path $p -Value $text", ["a.md"]],
  ["echo x | tee -a a.txt; cp a.txt b.txt", ["a.txt", "b.txt"]],
  ["npm test 2>&1 | tail; git commit -m 'a > b.c'", []],
])("%s writes its files", ([command, files]) => {
  expect(writtenFiles(command, statementsOf(command, null))).toEqual(files);
});

test.for<[string, string[]]>([
  ["git reset --hard HEAD~1", [""]],
  ["git reset HEAD a.py; git restore b.py", ["/w/b.py"]],
])("%s takes its files back", ([command, paths]) => {
  expect(resetPaths(statementsOf(command, "/w"))).toEqual(paths);
});
