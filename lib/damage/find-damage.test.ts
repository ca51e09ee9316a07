import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { findDamage } from "./find-damage";
import { languageOf } from "./languages";
import { withTimeLimit } from "./load-parsers";

const found = (path: string, before: string | null, after: string) =>
  findDamage(path, before, after).map(({ kind, line }) => `${kind}:${line}`);

/** A file, with a definition in «» that can be doubled, and the closing mark in ‹› that it can't do without. */
const SAMPLES = {
  "a.py": "class A:\n«    def f(self‹)›:\n        pass\n»",
  "a.js": "class A {\n«  f() { return <b />; }\n»‹}›\n",
  "a.ts": "«export function f(n: number): void {\n‹}›\n»",
  "a.tsx": "«function A() { return <p>a‹</p>›; }\n»",
  "a.go": "package a\n«func (s *S) F() {\n‹}›\n»",
  "a.rs": "impl S {\n«    fn f(&self) {}\n»‹}›\n",
  "A.java": "class A {\n«  void f(int a) {}\n»‹}›\n",
  "a.cs": "class A {\n«  void F(int a) {}\n»‹}›\n",
  "a.cpp": "«int f(int a) {\n  return a‹;›\n}\n»",
  "a.c": "«int f(void) {\n  return 1;\n‹}›\n»",
  "a.rb": "class A\n«  def f\n  end\n»‹end›\n",
  "a.php": "<?php\n«function f() {\n‹}›\n»",
  "a.sh": "«f() {\n  if true; then :; ‹fi›\n}\n»",
  "bin/tool": "#!/usr/bin/env bash\n«f() {\n  :\n‹}›\n»",
  "a.ps1": "«function Get-A {\n  1\n‹}›\n»",
  "a.css": "p {\n  margin: 0‹;›\n  color: red;\n}\n",
  "a.ini": "[a‹]›\nb = 1\n  2\n",
  "a.toml": "a = [1‹]›\n",
  Makefile: "all:\n‹\t›echo one\n",
  "A.vue": '<script setup lang="ts" generic="T extends B<C>">\n«function a(): T { return f(‹)›; }\n»</script>\n',
  "A.svelte": "<script>\n«  function a() {}\n»‹</script>›\n<p>{a}</p>\n",
  "a.json": '{\n«  "a": 1‹,›\n»  "b": 2\n}\n',
  "a.jsonl": '{"a": 1}\n{"a": 2‹}›\n',
  "a.ipynb": '{"cells": ["a‹"›]}',
  ".vscode/settings.json": '{\n  // Why.\n«  "a": 1,\n»‹}›\n',
  "a.yml": "a:\n«  b: !Ref [c‹]›\n»  d: 2\n",
};

describe.each(Object.entries(SAMPLES))("%s", (path, sample) => {
  const plain = (text: string) => text.replace(/[«»‹›]/g, "");
  const [sound, broken] = [plain(sample), plain(sample.replace(/‹.*›/, ""))];

  test("a break is found in a changed or a new file, but not in one that was broken", () => {
    expect(found(path, null, sound)).toEqual([]);
    expect(found(path, null, `\uFEFF${sound.replaceAll("\n", "\r\n")}`.slice(path === "bin/tool" ? 1 : 0))).toEqual([]);
    for (const before of [sound, null])
      expect(findDamage(path, before, broken)).toMatchObject([{ kind: "syntax", path }]);
    expect(found(path, broken, `${broken}\n`)).toEqual([]);
  });

  if (!sample.includes("«")) return;
  test("a second definition is found, unless it was there before", () => {
    const doubled = plain(sample.replace(/«[^»]*»/, "$&$&"));
    expect(findDamage(path, sound, doubled)).toMatchObject([{ kind: "duplicate" }]);
    expect(found(path, doubled, `${doubled}\n`)).toEqual([]);
  });
});

describe("amid many blocks that the change leaves alone", () => {
  const go = (n: number) =>
    `func f${n}() int {\n\tvar a = "}"\n\tif true {\n\t\tg(a, a, a, a, a, a, a, a)\n\t}\n\treturn 1\n}\n`;
  const before = `package a\n${Array.from({ length: 20 }, (_, n) => go(n)).join("")}`;
  test.each([
    ["f9() int {\n", "f9() int {\n\tvar b = 1\n", []],
    ["f9() int {\n", "f9() int {\n\tvar a = 1\n", ["duplicate:67"]],
    ["func f9(", "func f15(", ["duplicate:107"]],
    ["}\nfunc f9() int {\n", "", ["duplicate:64"]],
    ["f9() int {\n", "f9() int {\n\tif true {\n", ["syntax:66"]],
  ])("%j made into %j", (old, fresh, damage) => {
    expect(found("a.go", before, before.replace(old, fresh))).toEqual(damage);
  });

  test("only the block that has changed is parsed, so an old fault elsewhere costs no second parse", () => {
    const text = before.replace("f3() int {\n", "$&\tvar a = 1\n");
    const duplicatesWith = (changed: string) => {
      const start = text.indexOf("{", text.indexOf(changed)) + 2;
      return languageOf("a.go", text)?.parse(text, "a.go", { start, end: start }).duplicates ?? [];
    };
    expect(duplicatesWith("f9(")).toEqual([]);
    expect(duplicatesWith("f3(")).toMatchObject([{ name: "a" }]);
  });

  test("a lost semicolon is found", () => {
    const methods = Array.from(
      { length: 20 },
      (_, n) => `  void f${n}() {\n    a = g(${n});\n    h(a, a, a, a, a, a);\n  }\n`,
    );
    const java = `class A {\n${methods.join("")}}\n`;
    expect(found("A.java", java, java.replace("g(9);", "g(9)"))).toEqual(["syntax:39"]);
  });
});

test.each([
  ["a = 1\n  b = 2\n", 2],
  ["if a:\nb = 2\n", 2],
  ["def f():\n    # Nothing.\n", 1],
  ["if a:\n    b\n  c\n", 3],
  ["if a:\n        b\n\tc\n", 3],
  ["if a:\n    b\nc\nelse:\n    d\n", 4],
  ["def f():\n    try:\n        a\nb\n", 4],
  ["x = 1\nf(g(a=1),\n  b=[1, 2],\n  c)\n", 4],
  ["f(a=1, b=2, a=3)\n", 1],
  ["async def f(a: int = 1, b: dict[str, int]):\n    pass\n", 1],
  ["import os\nfrom __future__ import annotations\n", 2],
  ["def f(g):\n    await g()\n", 2],
])("Python refuses %j", (text, line) => {
  expect(found("a.py", null, text)).toEqual([`syntax:${line}`]);
});

test.each([
  ["a.py", 'x = {\n  "a":\n 1}\ny = """\n  if:\n"""  # so:\nz = 1 + \\\n    2\nif x: y\nelse: z\nelse_ = 1\n'],
  ["a.py", "def f(a=max(1, 2), /, b=2, *c, d, **e):\n    f(a == 1, (n := 2), b=1, *c, key=lambda x, y: x, **e,)\n"],
  ["a.py", "dict(a=dict(a=1, b=2), b={1: 2, 3: 4}, c='x, y')\n"],
  ["a.py", 'y = dict(a=f"{", ".join([])}", b=1)\n'],
  [
    "a.py",
    "from typing import overload\n@overload\ndef f(a: int): ...\n@overload\ndef f(a: str): ...\ndef f(a): ...\n",
  ],
  [
    "a.py",
    "class A:\n    @property\n    def n(s): ...\n    @n.setter\n    def n(s, v): ...\nclass B:\n    def n(s): ...\n",
  ],
  [
    "a.py",
    "if input():\n    def f(): ...\nelse:\n    def f(): ...\ndef test():\n    def g(): ...\n    g()\n    def g(): ...\n",
  ],
  [
    "a.ts",
    "function f(a: 1): 1;\nfunction f(a) {}\ntype T = 1;\nconst T = 1;\nclass A { get a() {} set a(v) {} static a() {} }\n",
  ],
  [
    "a.ts",
    'export type * from "a";\nf<typeof import("a")>();\nsql<{ a: 1 }>`b`;\ninterface F {\n  (a: 1): B\n  <T>(a: T): B\n}\n',
  ],
  ["a.tsx", "const a = <p>This & that</p>;\n"],
  ["a.go", "package a\nfunc init() {}\nfunc init() {}\nfunc (A) F() {}\nfunc (B) F() {}"],
  ["a.rs", "#[cfg(unix)]\nfn f() {}\n#[cfg(windows)]\nfn f() {}\n"],
  ["A.java", "class A { A() {} A(int a) {} void f(int a) {} void f(String a) {} int f; }\n"],
  ["a.cs", "partial class A { int[] a = []; void F<T>() {} void F() {} }\npartial class A {}\n"],
  ["a.h", "class API A {\n  int a GUARDED_BY(m);\n  int f() { return 1; }\n  int f() const { return 1; }\n};\n"],
  ["a.css", '@import "tailwindcss" source(none);\n@container (width > 1px) { p { & a { @apply p-1.5; } } }\n'],
  ["tsconfig.base.json", '{ /* Why. */ "a": [1e+5,], }'],
  ["a.yml", "a:\n  b: [\n  c,\n  d\n]\n"],
  ["a.yaml", "a: 1\n---\na: 2\n"],
  ["chart.yaml", "{{- if .Values.a }}\na: {{ .Values.a }}\n{{- end }}\n"],
  ["notes.txt", "def f(:"],
  ["a.js", "// @flow\nfunction f(a: ?string): %checks { return !!a; }\n"],
  ["a.js", 'import a from "a" with { type: "json" };\nexport @b class A { @c accessor d; }\nawait using e = f();\n'],
  ["a.ts", "@A()\nexport class B { constructor(@C() private d: D) {} }\nconst e = <E>f;\n"],
  ["a.d.ts", "export const a: 1;\nexport default function f(): void;\nexport default function f(a: 1): void;\n"],
  ["a.js", "const { a: b, a: c } = d;\nvar e;\nvar e;\n{ let b; }\n({ f: g, f: h } = d);\n"],
  ["a.pyi", "def f() -> Later: ...\nclass Later: ...\n"],
  ["a.py", "print(t'{1}')\ntype A[T = int] = list[T]\ntry: ...\nexcept OSError, EOFError: ...\n"],
  ["a.sh", "case $1 in (a|done) echo fi ;& *) x=$(case y in y) :;; esac);; esac\na=(if\n# it's\n)\n"],
  ["a.sh", `cat <<-'A' <<B | x\n\tit's (\n\tA\nB\necho $(( 1 << 2 )) "\${a#"'"}" $'\\'' \${#b} \\( c#d\n`],
  [
    "a.sh",
    "function f { for x do [[ $x =~ ^(a|b)$ ]] && { :; } done }\nfor ((;;)) { :; }\nwhile ! a; do :; done < <(b)\n",
  ],
  ["a.c", "#if A\nvoid f(int a) {\n#else\nvoid f() {\n#endif\n  MACRO(for) it('}');\n}\n#if 0\ndon't (\n#endif\n"],
  ["a.rb", "def f(a)\n  if a\n    && b\n    c\n  end\nend\n"],
  ["a.php", "<p>It's (</p>\n<?php\nclass A { public private(set) int $a { get => 1 |> f(...); } }\n"],
  ["a.toml", "a = 9223372036854775807\nb = { c = 1,\n}\n"],
  [
    "Makefile",
    "define A\n  echo a\nendef\na: b \\\n   c\nifdef D\n\techo d\n  else\n\techo e\nendif\n  # Why.\n$(info a)\n",
  ],
  ["A.vue", '<!--\n<script>\n-->\n<script src="a.js" />\n<script lang="coffee">\na -> )\n</script>\n'],
  ["A.vue", "<docs>\n<script>\n...\n</script>\n</docs>\n"],
  ["A.svelte", '<script module lang="ts">\n</script>\n<script>\nlet b: string;\n</script>\n'],
  ["a.sh", "a[1<<2]=3\necho $[1 << 2]\n"],
  ["pkg/__init__.py", "print(__path__)\n"],
  ["Makefile", "a:\n\tb\nifdef C\n  $(RULES)\n  D=1 2\nendif\ne:\n  $(F).o: g\n"],
  ["a.yml", "a: &a {b: &b 1}\nc: [*a, *b]\n"],
  ["a.sh", "[[ a =~ (#|a) ]]\necho $(a)#'b\nc'\ntime -p { a; }\nx=$(cat <<E\na\nE)\necho `if`\n"],
  ["a.sh", "tail -n +3 $0 | tar x\nexit 0\nit's (\n"],
  ["a.sh", "a && f() { :; } || f() { :; }\n"],
  ["a.cjs", "var await = 1, yield = 010;\nfunction f(await) { return await + 1; }\n"],
  ["a.cjs", "// import a\n/*\nimport a\n*/\nexports.a = `\nexport {}`;\nvar b = await;\n"],
  ["a.js", "/(?i:a)|(?<a>x)|(?<a>y)/;\n/{]/;\n"],
  ["A.svelte", "<script>\nlet a = '`{';\n</script>\n{@html `\n<script>\n  var a = <a>;\n</script>\n`}\n"],
  ["A.vue", "<template>\n  <textarea>\n<script>\n...\n</textarea>\n</template>\n"],
  ["a.cs", `class A {\n  string F() => $"{s.Trim('"')} {(a ? $"{b.Split("(")}" : "}")}";\n  int @@;\n}\n`],
  ["a.go", 'package a\nfunc f() {\n\tg(new("x"))\n\th()\n}\n'],
  ["a.ps1", 'function F {\n  $a = $b ?? $c\n  g "$("a)")" “it\'s”\n  $\u007Ba(b} = 1\n  cmd --% a ( b\n}\n'],
  ["a.c", "#define emit(a) f(a);\nvoid g() {\n  emit(a)\n  h();\n}\n"],
  ["a.php", "<?php\n$a = $b |> f(...);\n__halt_compiler(); it's (\n"],
  ["a.rb", "def f(*, &)\n  z = if a\n    && b\n    g(*, &)\n  end\n  return if a\n    and b\nend\n__END__\nend\n"],
  ["a.css", "a { background: url(a\\).png); }\n"],
  ["local.mk", "if A\na += b\nendif\nifeq ($(A),b:c)\nelse ifdef B\nendif\nifdef := 1\ndefine C\nifdef D\nendef\n"],
  ["a.c", "#define TRY(a) if (!setjmp(a)) { \\\n  push(a);\nvoid f() {\n  TRY(b)\n    g();\n  }\n}\n"],
  ["a.c", "void f() {\n  int a;\n  log_debug(a)\n  a = checked(b)\n  a = 1 END\n  unlock(a)\n}\n"],
  ["a.c", "#ifdef A\nif (a) {\n#endif\n#ifndef A\nif (b) {\n#endif\n}\n"],
  ["a.h", '#ifdef __ASSEMBLER__\n mov a, b ; "x\n#endif\n'],
  ["a.cpp", '#define S "src/*"\n#define T 1 // a/*\nint f() { NEW(a b) c d /* e */\n}\n'],
  ["a.rs", "fn f() {\n    g();\n    let w = try new X { a }.b()\n    else { return };\n}\n"],
  ["A.java", "class A {\n  void f() {\n    var b = g(o instanceof A.B(int c))\n    instanceof D;\n  }\n}\n"],
  ["a.css", "// It's a comment.\na { color: red }\n"],
  ["a.sh", "alias begin='{'\nbegin\n  a\n}\n"],
  ["a.sh", '#!/usr/bin/env bats\n@test "a" {\n  b\n}\n'],
  ["bin/a", "#!/bin/sh\n':' //; exec node \"$0\"\nf(1)\n"],
  ["bin/a", '#!/bin/sh\n"exec" "python3" "$0"\nf(1)\n'],
  ["a.rb", "a[1, b: 2] = 3\n"],
  ["a.cpp", "int a = f(1'0) + g(2'000'000, 'abc ', L'(', '\\'') NEW(a b) c;\n#ifdef DOC\nIt's text.\n#endif\n"],
  ["a.js", "if (!(await a())) return;\n"],
  ["a.py", "# %%\nawait input()\n"],
  ["bin/a", "#!/usr/bin/env -S node --experimental-strip-types\nlet a: number;\n"],
  ["Code/User/settings.json", "{\n// Why.\n}\n"],
  ["app_de.ts", '<?xml version="1.0"?>\n<TS></TS>\n'],
  ["templates/a.rb", "class <%= name %>\nend\n"],
])("%s may be %j", (path, text) => {
  expect(found(path, null, text)).toEqual([]);
});

test("a comment breaks JSON, unless the file had comments before", () => {
  expect(found("a.json", "{}", "{\n// Why.\n}")).toEqual(["syntax:2"]);
  expect(found("a.json", "{/**/}", "{\n// Why.\n}")).toEqual([]);
  expect(found("a.json", "{/**/}", "{\n// Why.\n")).toEqual(["syntax:2"]);
});

test("a file that parses may still gain a template's tag", () => {
  expect(found("templates/a.yaml", "a: 1\n", "{{- if .b }}\na: 1\n{{- end }}\n")).toEqual([]);
  expect(found("templates/a.py", "a = 1\n", "{% if b %}\na = 1\n{% endif %}\n")).toEqual([]);
});

test("a duplicate names both of its lines", () => {
  expect(findDamage("a.py", "def f(): ...\n", "def f(): ...\n\n@staticmethod\ndef f(): ...\n")).toEqual([
    { kind: "duplicate", path: "a.py", line: 4, message: "a.py now defines `f` twice in one scope, at lines 1 and 4." },
  ]);
});

test.each([
  ["a.tsx", "const [open, setOpen] = useState();\nconst [open] = useState();\n", "syntax:2"],
  ["a.js", "function f(a) {\n  const a = 1;\n}\n", "syntax:1"],
  ["A.svelte", "<script>\nlet a = 1;\nlet a = 1;\n</script>\n", "syntax:3"],
  ["a.ts", "try {} catch (e) {\n  let e;\n}\n", "syntax:2"],
  ["a.js", "export const a = 1;\nexport { a };\n", "syntax:2"],
  ["a.js", "export function f() {}\nfunction f() {}\n", "duplicate:2"],
  ["a.ts", "export function f() {}\nreturn 1;\n", "syntax:2"],
  ["a.ts", 'import * as a from "a";\nimport * as a from "a";\n', "syntax:2"],
  ["a.js", "export default a;\nexport default b;\n", "syntax:2"],
  ["a.js", "module.exports = {\n  a,\n  a,\n};\n", "duplicate:3"],
  ["a.rs", "mod a;\npub(super) mod a;\n", "duplicate:2"],
  ["a.tsx", "const a = (\n  <section>\n  </div>\n);\n", "syntax:3"],
  ["a.py", "def f():\n    a = 1\nreturn a\n", "syntax:3"],
])("%s with %j, is %s", (path, text, damage) => {
  expect(found(path, null, text)).toEqual([damage]);
});

test("a parser that is missing does not pass for one that found nothing", () => {
  vi.stubGlobal("papayuParsers", undefined);
  vi.stubGlobal("papayuPackageRoot", "/no/such/folder");
  onTestFinished(() => void vi.unstubAllGlobals());
  expect(found("a.yml", null, "a: 1\n")).toEqual(["unchecked:1"]);
});

test("a JSON file that is emptied no longer parses, unless its kind allows that", () => {
  expect([found("package.json", "{}\n", "\n"), found("tsconfig.json", "{}\n", "\n")]).toEqual([["syntax:1"], []]);
});

test.each([
  ["a.go", 'package a\nfunc f() { g(new("x")) }\n«func h() {\n‹}›\n»'],
  ["A.java", "class A {\n  A() { int a = 1; super(); }\n«  int f() {\n    return 1‹;›\n  }\n»}\n"],
  ["a.sh", "(( 10#$m > 6 ))\n«f() {\n  if a; then b; ‹fi›\n}\n»"],
  ["a.rb", "class A\n  yield\nend\n«def g\n  1\n‹end›\n»"],
  ["a.py", "await input()\n«def f(‹)›:\n    pass\n»"],
  ["a.js", "const n: number = 1;\nfunction f() {\n‹}›\n"],
])("in %s, what its parser rejects does not hide a new fault", (path, sample) => {
  const plain = (text: string) => text.replace(/[«»‹›]/g, "");
  const kinds = (after: string) => findDamage(path, plain(sample), plain(after)).map(({ kind }) => kind);
  expect(kinds(`${sample}\n`)).toEqual([]);
  expect(kinds(sample.replace(/‹.*›/, ""))).toEqual(["syntax"]);
  if (sample.includes("«")) expect(kinds(sample.replace(/«[^»]*»/, "$&$&"))).toEqual(["duplicate"]);
});

test.each([
  ["a.rb", "«def f\n»  1\nend\n"],
  ["a.sh", "«if a; then\n»  b\nfi\n"],
  ["a.sh", "if a«; then»\n  b\nfi\n"],
  ["a.sh", "cat <<END\na\n«END\n»"],
  ["a.go", 'package a\nvar a = "b«"»\n'],
  ["a.php", "<?php\nfunction f() {\n  $a = 1«;»\n  g($a);\n}\n"],
  ["a.c", "void f() {\n#if A\n  a();\n#else\n  b(«)»;\n#endif\n}\n"],
  ["Makefile", "«a:\n»\techo a\n"],
  ["Makefile", "a:\n«\t»  . venv/bin/activate\n"],
  ["Makefile", "a:\n\tb\n«\t»  CI=1 npm test\n"],
  ["Makefile", "a:\n«\t»  $(MAKE) \\\n\tb\n"],
  ["A.vue", "<template><p /></template><script>\nf(«)»\n</script>\n"],
  ["A.svelte", "«<script>\n»f()\n</script>\n"],
  ["a.sh", "if a; then\n«  b\n»fi\n"],
  ["a.sh", "«if a; then\n»  exit 1\nfi\n"],
  ["a.js", "const a = /(b«)»+/;\n"],
  ["a.c", "#define BEGIN {\nvoid f() BEGIN\n  if (a) «{»\n  }\n}\n"],
  ["a.c", "#if A\nint a;\n#endif\n#if B\nvoid f() {\n«}»\n#endif\n"],
  ["a.c", "void f() {\n  g('a«'»);\n}\n"],
  ["A.java", "class A {\n  char a = «'»b';\n}\n"],
  ["a.cs", "class A {\n  char a = 'b«'»;\n}\n"],
  ["a.go", "package a\nvar a = `b«`»\n"],
  ["a.sh", "f(«)»\n{\n  a\n}\n"],
  ["a.mk", "ifdef A\nb = 1\n«endif\n»"],
  ["a.mk", "«ifdef A\n»b = 1\nendif\n"],
  ["a.mk", "define A\nb\n«endef\n»"],
  ["a.rs", "fn f() {\n    g()«;»\n    h();\n}\n"],
  ["A.vue", "<template><div>\n</div></template>\n<script>\nf(«)»\n</script>\n"],
  ["A.svelte", '<svelte:options\n  a="b"\n/>\n<script>\nf(«)»\n</script>\n'],
  ["a.yml", 'a: "{% if b %}"\nc: "d«"»\n'],
  ["templates/ci.yml", "steps:\n  - script: echo $\u007B{ a }}\n   « »name: b\n"],
  ["templates/a.py", 'T = "{% if a %}"\nprint(1«)»\n'],
  ["a.sh", "«if a; then\n»exit 1\nfi\nb\n"],
  ["a.yml", "a: «&base »{b: 1}\nc: *base\n"],
])("%s no longer parses once %j has lost that part", (path, sample) => {
  expect(findDamage(path, sample.replace(/[«»]/g, ""), sample.replace(/«[^»]*»/, ""))).toMatchObject([
    { kind: "syntax" },
  ]);
});

test.each([
  ["a.py", "«import os\n»print(os.sep, os.curdir)\n", ["undefined:1"]],
  ["a.py", "«import os\n»print(injected)\n", []],
  ["a.tsx", '«import Row from "./row";\n»export const a = <Row />;\n', ["undefined:1"]],
  ["a.tsx", '«import { motion } from "m";\n»export const a = <motion.div />;\n', ["undefined:1"]],
  ["a.py", "# flake8: noqa\n«import os\n»print(os.sep)\n", ["undefined:2"]],
  ["a.ts", '«import type { A } from "a";\n»let a: A.B;\n', ["undefined:1"]],
  [
    "a.js",
    "function f(n) { return n; }\nfunction g() {\n«  const { m: [n] } = h();\n»  return { n };\n}\n",
    ["undefined:3"],
  ],
  ["a.js", "«function f() {}\n»export { f };\n", ["undefined:1"]],
  ["A.vue", "<script setup>\n«const a = 1;\n»f(a);\n</script>\n", ["undefined:2"]],
  ["a.js", '«import fetch from "node-fetch";\nimport { URL } from "url";\n»fetch(new URL(a));\n', []],
  [
    "a.tsx",
    "«const a = 1;\n»b.a({ a: 1 }, <a a='' />);\ninterface B { a(a: 1): void; b: [a: 1] }\nfunction f() { { var a; } a; }\n",
    [],
  ],
  ["a.ts", "«type T = 1;\n»function f<T>(a: T): T {}\ntype U = B extends (infer T)[] ? T : { [T in C]: T };\n", []],
])("%s without that part of %j has %j", (path, sample, damage) => {
  expect(found(path, sample.replace(/[«»]/g, ""), sample.replace(/«[^»]*»/, ""))).toEqual(damage);
});

test("a file that only moves is judged in its new language", () => {
  const text = "export const a = <b />;\n";
  expect(findDamage("a.ts", text, text, "a.jsx")).toMatchObject([{ kind: "syntax", path: "a.ts" }]);
  expect(findDamage("a.tsx", text, text, "a.jsx")).toEqual([]);
  expect(findDamage("b.ts", "f(", "f(", "a.js")).toEqual([]);
});

test("U+FFFD over real text is garbled, in a file of any kind", () => {
  expect(found("a.md", "\uFFFD\nПривет\n", "\uFFFD\n\uFFFD\uFFFD\n")).toEqual(["garbled:2"]);
  expect(found("a.md", "Привет\n", "Привет\nThe mark is \uFFFD.\n")).toEqual([]);
});

test("a file that is too large or too deep to judge says so, and the next one is judged", () => {
  expect(found("a.py", null, "a = 1\n".repeat(400_000))).toEqual(["unchecked:1"]);
  for (const path of ["a.ts", "a.json"]) expect(found(path, null, "[".repeat(500_000))).toEqual(["unchecked:1"]);
  expect(found("a.py", null, `a = ${"-(".repeat(200_000)}`)).toEqual([
    expect.stringMatching(/^(?:unchecked|syntax):1/),
  ]);
  expect(found("a.py", null, "f(\n")).toEqual(["syntax:1"]);
});

test.each([
  ["a.c", "} @ = ::\n", ["syntax:1"]],
  ["a.c", "1 -f\n", []],
  ["a.ps1", "$a ?? $b?.c ::\n", []],
  ["a.rb", "| int\n", ["syntax:1"]],
  ["a.py", "print(a)\n", ["undefined:1"]],
])("%s with a long run of %j is judged all the same", (path, line, damage) => {
  expect(found(path, null, line.repeat(8000))).toEqual(damage);
});

test("a file whose grammar is missing is unchecked, whether or not the change breaks it", () => {
  vi.stubGlobal("papayuParsers", undefined);
  vi.stubGlobal("papayuPackageRoot", "/no/such/folder");
  onTestFinished(() => void vi.unstubAllGlobals());
  const before = "int f() {\n  return 1;\n}\n";
  expect(found("a.cpp", before, 'int f() {\n  // Why.\n  a.b = g("}");\n  return 2;\n}\n')).toEqual(["unchecked:1"]);
  expect(found("a.cpp", before, before.replace(";", ""))).toEqual(["unchecked:1"]);
});

test("the time limit stops even a regular expression", () => {
  expect(() => withTimeLimit(50, () => /^(?:a+)+$/.test(`${"a".repeat(99)}b`))).toThrow("timed out");
});

test("a real file that is broken at random is judged well within the time limit", () => {
  const real = [
    "lib/damage/shell.ts",
    "app/layout.tsx",
    "app/globals.css",
    "scripts/build.mjs",
    "biome.json",
    "Makefile",
    ".ci/run",
  ].map((path) => [path, fs.readFileSync(path, "utf8")]);
  // Comments and empty lines in turn once took exponential time.
  const samples = Object.entries(SAMPLES).map(([path, sample]) => {
    const comment = /\.(?:py|rb|sh|ps1|yml|toml)$/.test(path) ? "# step(1)\n\n" : "// step(1)\n\n";
    return [path, comment.repeat(300) + sample.replace(/[«»‹›]/g, "")];
  });
  const cut = fc.record({
    at: fc.nat(),
    length: fc.nat(30),
    put: fc.constantFrom("", "{", "(", '"', "'", "`", "/*", "<", "\n"),
  });
  fc.assert(
    fc.property(
      fc.constantFrom(...real, ...samples),
      fc.array(cut, { minLength: 1, maxLength: 4 }),
      ([path, text], cuts) => {
        const broken = cuts.reduce((held, { at, length, put }) => {
          const start = held.length - 1 - (at % Math.max(1, held.length));
          return held.slice(0, start) + put + held.slice(start + length);
        }, text);
        for (const { kind, line } of findDamage(path, text, broken)) {
          expect(kind).not.toBe("unchecked");
          expect(line).toBeGreaterThanOrEqual(1);
          expect(line).toBeLessThanOrEqual(broken.split("\n").length);
        }
      },
    ),
    { seed: 24, numRuns: 200, endOnFailure: true },
  );
});
