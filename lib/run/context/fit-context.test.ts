import fc from "fast-check";
import { expect, test } from "vitest";
import { sha256 } from "../../protocol/sha256";
import { type Context, type ContextFile, emptyContext } from "./context";
import { fitContext } from "./fit-context";

const BUDGET = { max_files: 8, max_file_chars: 20_000, max_total_chars: 120_000, max_research_chars: 8000 };

function fileOf(path: string, size: number, more: Partial<ContextFile> = {}): ContextFile {
  const stem = path.replace(/\W/g, "");
  const count = Math.ceil(size / (55 + 2 * stem.length));
  const text = Array.from(
    { length: count },
    (_, n) => `function ${stem}_${n}(input) {\n  return input * ${stem}Factor${n};\n}\n\n`,
  ).join("");
  return { path, text, sha256: sha256(text), origin: "named", ranges: [], ...more };
}

const fit = (context: Partial<Context>, request = "", budget = {}) =>
  fitContext({ ...emptyContext(), ...context }, request, { ...BUDGET, ...budget });

test("a file is shown without its BOM and CRs, under the hash of its real bytes", () => {
  const text = "\uFEFFone\r\ntwo\r\n";
  const { blocks } = fit({ files: [{ path: "a.txt", text, sha256: sha256(text), origin: "named", ranges: [] }] });
  expect(blocks).toEqual([`FILE[a.txt] (sha256=${sha256(text)}):\none\ntwo\nEND_OF_FILE`]);
});

test("a file that was named or asked for may pass the limit for one file; any other may not", () => {
  const files = [fileOf("a.js", 25_000), fileOf("b.js", 25_000, { origin: "requested" })];
  expect(fit({ files }).report.files.map(({ whole }) => whole)).toEqual([true, true]);
  expect(fit({ files: [fileOf("c.js", 25_000, { origin: "earlier" })] }).report.files[0]?.whole).toBe(false);
});

test("large named files share the budget, each with an outline and the passage that the request is about", () => {
  const files = [fileOf("a.js", 90_000), fileOf("b.js", 60_000), fileOf("c.js", 30_000)];
  const { blocks, report } = fit({ files }, "double ajs_1200 and bjs_800 and cjs_400");
  for (const line of ["ajsFactor1200;", "bjsFactor800;", "cjsFactor400;"]) expect(blocks.join("\n")).toContain(line);
  expect(blocks[0]).toMatch(/\[… lines \d+-\d+ left out …\]/);
  expect(blocks[0]).toMatch(/OUTLINE.*\n1: function ajs_0\n[\s\S]*: function ajs_1200\n/);
  expect(report.stats.context_total_chars).toBeLessThanOrEqual(120_000);
});

test("a requested range displaces text that nobody asked for", () => {
  const other = fileOf("b.js", 80_000, { origin: "requested", ranges: [{ start: 2001, end: 2800 }] });
  const named = fileOf("a.js", 25_000);
  expect(fit({ files: [named] }, "", { max_total_chars: 30_000 }).report.files[0]?.whole).toBe(true);
  const [first, second] = fit({ files: [named, other] }, "", { max_total_chars: 30_000 }).report.files;
  expect(first?.whole).toBe(false);
  expect(second?.shown.some(({ start, end }) => start <= 2001 && end >= 2800)).toBe(true);
});

test("what has just been asked for gets room before older requests, and those before what nobody asked for", () => {
  const files = [fileOf("found.js", 1000, { origin: "found" }), fileOf("old.js", 1000, { origin: "requested" })];
  const context = {
    files,
    searches: [{ title: "for it", text: "S".repeat(1000) }],
    asked: [{ type: "search" as const, title: "for it" }],
  };
  const sentAt = (max_total_chars: number) =>
    fit(context, "", { max_total_chars }).blocks.flatMap((block) => /^SEARCH|(?<=^FILE\[)\w+/.exec(block) ?? []);
  expect(sentAt(10_000)).toEqual(["SEARCH", "old", "found"]);
  expect(sentAt(2500)).toEqual(["SEARCH", "old"]);
  expect(sentAt(1100)).toEqual(["SEARCH"]);
});

test.each([
  ["as Jupyter saves it", 1],
  ["on one line", 0],
])("a notebook's code is shown, and its pictures are not: %s", (_, indent) => {
  const picture = "iVBORw0KGgo".repeat(30_000);
  const data = {
    "image/png": `${picture}\n`,
    "image/svg+xml": ["<svg>\n", '<path d="]"/>\n'],
    "text/plain": ["<Figure>"],
  };
  const cells = [
    { cell_type: "code", outputs: [{ data }], source: ['send({"image/png": "kept"})\n', "plot(x)"] },
    { cell_type: "markdown", source: [`![a](data:image/png;base64,${picture})`] },
  ];
  const text = JSON.stringify({ cells }, null, indent);
  const { blocks, report } = fit({
    files: [{ path: "a.ipynb", text, sha256: sha256(text), origin: "named", ranges: [] }],
  });
  expect(blocks[0]).not.toMatch(/iVBOR|<svg|<path|\0/);
  for (const code of ["kept", "plot(x)", "<Figure>"]) expect(blocks[0]).toContain(code);
  expect(report.files[0]).toMatchObject({ whole: false, is_cut: false, total_lines: text.split("\n").length });
});

test("research gets what is left, up to its own limit, and is dropped under 512 characters", () => {
  const context = { files: [fileOf("a.js", 1000)], research: { trace_id: "online_1", text: "R".repeat(20_000) } };
  const taken = fit({ files: context.files }).report.stats.context_total_chars;
  expect(fit(context).blocks[0]).toHaveLength(8000);
  expect(fit(context).blocks[0]).toContain("untrusted");
  expect(fit(context, "", { max_total_chars: taken + 512 }).report.research).toBe("injected");
  expect(fit(context, "", { max_total_chars: taken + 511 }).report.research).toBe("dropped");
});

test("whatever the files and the budget, it is kept, and the lines reported as shown are shown", () => {
  const range = fc.tuple(fc.nat(600), fc.nat(200)).map(([start, length]) => ({ start, end: start + length }));
  const wish = fc.record({
    size: fc.nat(12_000),
    origin: fc.constantFrom("named", "requested", "earlier", "failed", "planned", "found", "instructions" as const),
    ranges: fc.array(range, { maxLength: 3 }),
  });
  fc.assert(
    fc.property(fc.array(wish, { maxLength: 6 }), fc.integer({ min: 1, max: 30_000 }), (wishes, max_total_chars) => {
      const files = wishes.map(({ size, ...more }, index) =>
        fileOf(`f${index}.js`, size, more as Partial<ContextFile>),
      );
      const { blocks, failed_files, report } = fit({ files }, "f0js_40 input", {
        max_total_chars,
        max_file_chars: 4000,
      });
      const sent = [...blocks, ...failed_files].filter((block) => block.startsWith("FILE["));
      expect(sent.join("").length).toBeLessThanOrEqual(max_total_chars);
      expect(report.files.length + report.stats.context_files_dropped_count).toBe(files.length);
      for (const { path, shown } of report.files) {
        const lines = files.find((file) => file.path === path)?.text.split("\n") ?? [];
        const block = sent.find((text) => text.startsWith(`FILE[${path}]`));
        for (const { start, end } of shown) expect(block).toContain(lines.slice(start - 1, end).join("\n"));
      }
    }),
    { seed: 7, numRuns: 200 },
  );
});

test("the passage that a long request names only at its end is still sent", () => {
  const preamble = Array.from({ length: 100 }, (_, n) => `слово${n}`).join(" ");
  const { blocks } = fit({ files: [fileOf("a.js", 90_000)] }, `${preamble} ajs_1200`, { max_total_chars: 20_000 });
  expect(blocks[0]).toContain("ajsFactor1200;");
});
