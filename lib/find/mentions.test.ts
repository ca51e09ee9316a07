import { expect, test } from "vitest";
import { scratchWorkspace } from "../workspace/testing/scratch";
import cases from "./fixtures/mentions.json";
import { mentionsIn } from "./mentions";

const FILES = [
  ...new Set(cases.map(({ file }) => file)),
  ...["cart.js", "lib/src/cart.jsx", "docs/plan.md", "cart/page.tsx", "文档/说明.md", "scripts/build"],
  ...["a", "b", "c", "d"].map((folder) => `${folder}/x/index.ts`),
];

function namedIn(message: string, listed = FILES) {
  const workspace = scratchWorkspace({ "local.json": "" });
  const mentions = mentionsIn(workspace, message, listed);
  return [...new Set(mentions.filter(({ isNamed }) => isNamed).map(({ path }) => path))];
}

test.each([
  ...cases,
  { message: "src/cart.jsの税率を直して", file: "src/cart.js" },
  { message: "src/cart.js를 고쳐 주세요", file: "src/cart.js" },
  { message: "请修改文档/说明.md里的内容", file: "文档/说明.md" },
  { message: "أصلح src/cart.js، من فضلك", file: "src/cart.js" },
  { message: "وsrc/cart.js أيضا", file: "src/cart.js" },
  { message: "יש באג ב-src/cart.js", file: "src/cart.js" },
  { message: "¿Qué hace „src/cart.js“?", file: "src/cart.js" },
  { message: "исправь src/cart.js-файл", file: "src/cart.js" },
  { message: "Die src/cart.js-Datei ist kaputt.", file: "src/cart.js" },
  { message: "hiba a src/cart.js-ben", file: "src/cart.js" },
  { message: "请修改\n1.src/cart.js的税率", file: "src/cart.js" },
  { message: "fix _src/cart.js_, please", file: "src/cart.js" },
  { message: "ｓｒｃ／ｃａｒｔ．ｊｓを直して", file: "src/cart.js" },
  { message: "**src/cart.js**'s total…", file: "src/cart.js" },
  { message: "fix project/src/cart.js", file: "src/cart.js" },
  { message: "at f (C:\\Users\\A B\\shop\\src\\cart.js:3:9)", file: "src/cart.js" },
  { message: "at f (webpack-internal:///./src/cart.js:3:9)", file: "src/cart.js" },
  { message: "fix docs/Team%20Notes/plan.md", file: "docs/Team Notes/plan.md" },
  { message: "fix docs/re\u0301sume\u0301.md", file: "docs/re\u0301sume\u0301.md" },
  { message: "请看local.json，好吗", file: "local.json" },
])("$message names $file", ({ message, file }) => {
  expect(namedIn(message)).toEqual([file]);
});

test.each([
  "fix mycart.js",
  "fix src/cart.js.map",
  "fix old-cart.js",
  "fix cart.js-old.txt",
  "fix scripts/build-tools",
  "fix index.ts",
  "run the build",
  "add new/cart.js",
])("%j names nothing", (message) => expect(namedIn(message)).toEqual([]));

test("a bare name is found among 100,000 files", () => {
  const many = Array.from({ length: 100_000 }, (_, n) => `packages/p${n % 997}/module${n}.ts`);
  expect(namedIn("fix module99999.ts", many)).toEqual([many.at(-1)]);
});
