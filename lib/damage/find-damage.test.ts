import { describe, expect, onTestFinished, test, vi } from "vitest";
import { findDamage } from "./find-damage";

const found = (path: string, before: string | null, after: string) =>
  findDamage(path, before, after).map(({ kind, line }) => `${kind}:${line}`);

/** A file, with a definition in «» that can be doubled, and the closing mark in ‹› that it can't do without. */
const SAMPLES = {
  "a.py": "class A:\n«    def f(self‹)›:\n        pass\n»",
  "a.js": "class A {\n«  f() { return <b />; }\n»‹}›\n",
  "a.ts": "«export function f(n: number): void {\n‹}›\n»",
  "a.tsx": "«const A = () => <p>a‹</p>›;\n»",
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
  "A.vue": '<script setup lang="ts" generic="T extends B<C>">\n«const a: T = f(‹)›;\n»</script>\n',
  "A.svelte": "<script>\n«  let a = 1;\n»‹</script>›\n<p>{a}</p>\n",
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
])("%s may be %j", (path, text) => {
  expect(found(path, null, text)).toEqual([]);
});

test("a comment breaks JSON, unless the file had comments before", () => {
  expect(found("a.json", "{}", "{\n// Why.\n}")).toEqual(["syntax:2"]);
  expect(found("a.json", "{/**/}", "{\n// Why.\n}")).toEqual([]);
  expect(found("a.json", "{/**/}", "{\n// Why.\n")).toEqual(["syntax:2"]);
});

test("a duplicate names both of its lines", () => {
  expect(findDamage("a.py", "def f(): ...\n", "def f(): ...\n\n@staticmethod\ndef f(): ...\n")).toEqual([
    { kind: "duplicate", path: "a.py", line: 4, message: "a.py now defines `f` twice in one scope, at lines 1 and 4." },
  ]);
});

test.each([
  ["a.tsx", "const [open, setOpen] = useState();\nconst [open] = useState();\n", "duplicate:2"],
  ["a.ts", 'import * as a from "a";\nimport * as a from "a";\n', "duplicate:2"],
  ["a.js", "export default a;\nexport default b;\n", "duplicate:2"],
  ["a.js", "module.exports = {\n  a,\n  a,\n};\n", "duplicate:3"],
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
