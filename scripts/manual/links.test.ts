import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";

const ROOT = path.resolve(import.meta.dirname, "../..");
const pagesIn = (folder) =>
  fs.readdirSync(folder).flatMap((name) => (name.endsWith(".md") ? [path.join(folder, name)] : []));
const proseOf = (page) => fs.readFileSync(page, "utf8").replace(/^```[\s\S]*?^```/gm, "");

/** As GitHub makes them. */
function anchorsOf(page) {
  const headings = [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

test("every link of the manual leads to a file, and to a heading in it", () => {
  const links = [...pagesIn(ROOT), ...pagesIn(path.join(ROOT, "docs"))].flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([link, file, anchor]) => {
      const target = file ? path.resolve(path.dirname(page), file) : page;
      const works = fs.existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
      return { page: path.relative(ROOT, page), link, works };
    }),
  );
  expect(links.length).toBeGreaterThan(0);
  expect(links.filter(({ works }) => !works)).toEqual([]);
});
