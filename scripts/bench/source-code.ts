import fs from "node:fs";
import path from "node:path";
import { packageRoot } from "../../lib/system/package-root";

const WORDS = "count total index value result buffer request retry limit name path item config state error".split(" ");

/** Python-like functions from a small vocabulary, so that many lines are nearly alike. The same on every run. */
export function sourceCode(size: number): string {
  let seed = 1;
  const word = (): string => {
    seed = (seed * 48271) % 0x7fffffff;
    return WORDS[seed % WORDS.length] ?? "";
  };
  let text = "";
  for (let number = 0; text.length < size; number += 1) {
    text += `def ${word()}_${number}(${word()}, ${word()}):\n    ${word()} = ${word()}.get("${word()}", ${number})\n`;
    text += `    for ${word()} in ${word()}_${word()}:\n        if ${word()} > ${word()}:\n`;
    text += `            ${word()}.append(${word()}(${word()}))\n    return ${word()}\n\n`;
  }
  return text;
}

/** TypeScript functions, numbered from 0, of about 100 characters each. */
export function typeScriptCode(functions: number): string {
  const piece = (n: number): string =>
    `export function step${n}(job: Job, tries: number): number {\n  return job.run({ tries, limit: ${n} });\n}\n\n`;
  return Array.from({ length: functions }, (_, n) => piece(n)).join("");
}

/** This project's own source, end to end. */
export function ownSource(): string {
  const lib = path.join(packageRoot(), "lib");
  const names = fs.readdirSync(lib, { recursive: true, encoding: "utf8" }).sort();
  return names
    .filter((name) => name.endsWith(".ts") && !name.includes("generated"))
    .map((name) => fs.readFileSync(path.join(lib, name), "utf8"))
    .join("");
}
