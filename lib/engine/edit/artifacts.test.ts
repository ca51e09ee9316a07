import { expect, test } from "vitest";
import { sha256 } from "../../protocol/sha256";
import { editAction, plan } from "../testing/in-memory";

const r = String.raw;
const created = (path, content) => plan([{ kind: "CREATE_FILE", path, content }], {}).failure?.cause ?? null;

/** The cause that an edit and a patch both get for putting `after` in place of the line HERE. */
function edited(path, after, text = "first\nHERE\nlast\n") {
  const rows = after.split("\n").map((line) => `+${line}\n`);
  const actions = [
    editAction(text, [{ anchor: "", before: "HERE", after }], path),
    { kind: "PATCH_FILE", path, base_sha256: sha256(text), patch: `@@\n-HERE\n${rows.join("")}` },
  ];
  const [byEdit, byPatch] = actions.map((action) => plan([action], { [path]: text }).failure?.cause ?? null);
  expect(byPatch).toBe(byEdit);
  return byEdit;
}

test.each([
  ["a.js", r`a();\nb();`, "escaped"],
  ["a.go", r`if x {\n\treturn\n}`, "escaped"],
  ["a.py", r`print(\"hi\")`, "escaped"],
  ["a.py", r`x = 1  # why\n    y = 2`, "escaped"],
  ["a.py", r`# The limit\nlimit = 2`, "escaped"],
  ["a.go", r`// save it first\nerr := save()`, "escaped"],
  ["a.rs", r`/// Doc\npub fn a() {}`, "escaped"],
  ["a.rb", r`# Twice\nretry unless done`, "escaped"],
  ["a.py", `${r`# add two\ntotal += 2`}\nlog()`, "escaped"],
  ["a.js", `${r`// Splits one\ntwo in half.`}\nsplit()`, null],
  ["a.sh", r`# Make room\nmkdir -p /backup`, "escaped"],
  ["Dockerfile", r`# Build\nRUN make`, "escaped"],
  ["a.py", r`# Paths\nimport os`, "escaped"],
  ["a.sh", r`# Prints "a\nif b", or one\ntwo`, null],
  ["a.env", "[… line 12 left out: it holds a password …]", "bad_text"],
  ["a.yml", "  [… left out: it holds a key …]", "bad_text"],
  ["a.yml", r`jobs:\n  test: 1`, "escaped"],
  ["a.go", "if x {\n\\treturn\n}", "escaped"],
  ["a.py", 'def f():\n    \\"\\"\\"Doc.\\"\\"\\"\n    a = 1\n    return a', "escaped"],
  ["a.ts", "a();\n```", "bad_text"],
  ["a.sh", "echo a\n```", "bad_text"],
  ["a.py", "<<<<<<< HEAD\na()", "bad_text"],
  ["a.js", `const s = \`a \${b ? \`x\\n  y\` : c}\`;`, null],
  ["a.py", r`s = f"{"\n".join(rows)}"`, null],
  ["a.rb", r`rows = text.split /\n/ + [?\n, %q(a\nb)]`, null],
  ["a.sh", "FILE[1]", null],
  ["Dockerfile", "```docker\nRUN a\n```", "bad_text"],
  ["a.md", "[... lines 3-9 left out ...]", "bad_text"],
  ["a.py", "a()\nEND_OF_FILE", "bad_text"],
  ["a.py", "------- SEARCH\na()", "bad_text"],
  ["a.py", "a()\n*** End Patch", "bad_text"],
  ["a.py", "@@ -1,2 +1,2 @@\n-a\n+b", "bad_text"],
  ["a.js", r`text.split(/\r?\n  /).join("\n  ")`, null],
  ["a.js", "const s = `a\\n  b`;", null],
  ["a.py", r`# Lines end in \n here, as in C:\new.`, null],
  ["a.rs", r`fn f<'a>(s: &'a str) { s.split('\n'); }`, null],
  ["a.sh", r`printf %s\\n "$a" | sed s/a/\n/`, null],
  ["a.tex", r`\newcommand{\n  }{1}`, null],
  ["a.properties", r`help=one\n  two`, null],
  ["a.php", r`echo \number_format(1);`, null],
  ["a.md", "Use `\\n\\n` between paragraphs.", null],
  ["a.yml", "  ```sh\n  run\n  ```", null],
  ["a.sh", "cat <<END_OF_FILE\na\nEND_OF_FILE", null],
])("in %s, the new text %j is %s", (path, after, cause) => expect(edited(path, after)).toBe(cause));

test("a string or comment that began above the change may hold anything", () => {
  const docstring = 'def f():\n    """\nHERE\n    """\n';
  expect(edited("a.py", "```python\nf()\n```", docstring)).toBeNull();
  expect(edited("a.py", r`Usage:\n  f()`, docstring)).toBeNull();
  expect(edited("a.js", r`a\n  b`, "const s = `\nHERE\n`;\n")).toBeNull();
  expect(edited("a.py", "```python\nf()\n```", `${docstring.replace("HERE", "")}HERE\n`)).toBe("bad_text");
});

test.each([
  ["a.c", r`#include <stdio.h>\nint main(void) {}\n`, "escaped"],
  ["a.sh", r`#!/bin/sh\necho hi\n`, "escaped"],
  ["a.md", r`# Title\n\nText`, "escaped"],
  [".gitignore", r`*.log\ndist\n`, "escaped"],
  ["a.json", r`{\n  \"a\": 1\n}`, "escaped"],
  ["a.js", "Here it is:\n```js\na();\n```\nDone.\n", "bad_text"],
  ["a.html", "\uFEFF```html\r\n<p>\r\n```\r\n", "bad_text"],
  ["a.md", "```\n<<<<<<< SEARCH\n=======\na\n>>>>>>> REPLACE\n```\n", "bad_text"],
  ["requirements.txt", r`flask\nrequests\npytest`, "escaped"],
  ["a.csv", r`a,b\n1,2\n`, "escaped"],
  ["requirements.txt", "```\nflask\n```\n", "bad_text"],
  ["README.md", "```markdown\n# Title\n```\n", "bad_text"],
  ["a.txt", r`C:\new\notes`, null],
  ["a.txt", "a \uFFFD b\n", "bad_text"],
  ["a.md", "An edit is:\n```\n<<<<<<< SEARCH\n```\n", null],
  ["test_a.py", 'EDIT = """\n<<<<<<< SEARCH\n```\n"""\n', null],
  ["a.min.js", r`var a="x\ny\n",b=/\n/g;`, null],
  ["a.py", "# ... more to come\n", null],
])("the new file %s with %j is %s", (path, content, cause) => expect(created(path, content)).toBe(cause));

test("junk that is overruled is written, with a warning", () => {
  const { changes } = plan([{ kind: "CREATE_FILE", path: "a.py", content: "```\na\n```\n" }], {}, { force: true });
  expect(changes).toMatchObject([{ text: "```\na\n```\n", warnings: [expect.stringContaining("Overruled")] }]);
});

test.each([
  ["wait", r`wait\nsync`],
  ["make", r`# Build it\nmake`],
])("a comment that an escaped line break joins to an old line is suspected: %s", (before, after) => {
  const text = "# don't wait\nmake\n";
  const edits = [{ anchor: "", before, after }];
  expect(plan([editAction(text, edits, "a.sh")], { "a.sh": text }).failure.cause).toBe("escaped");
});
