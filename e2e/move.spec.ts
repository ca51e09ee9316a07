import { editAction, replyOf } from "../lib/run/testing/replies";
import { applyPreview, lastStep, pasteReadyReply, preview, test } from "./support/session";
import { expect } from "./support/test";

const GEO = "def area(w, h):\n    return w * h\n";
const USE = "from geo import area\n\nprint(area(1, 2), area(3, 4))\n";

test("a move is one line of the preview and of the trace, and a rename counts its places", async ({
  page,
  startApp,
}) => {
  const app = await startApp({ files: { "geo.py": GEO, "use.py": USE, "notes.txt": "notes\n" } });
  await page.goto(app.link());
  const rename = { edits: [{ before: "area", after: "size", replace_all: true }] };
  await pasteReadyReply(
    page,
    replyOf([
      { kind: "MOVE_FILE", path: "notes.txt", to: "docs/notes.txt" },
      { kind: "MOVE_FILE", path: "geo.py", to: "lib/shapes.py" },
      { ...editAction("geo.py", GEO, "", ""), ...rename },
      { ...editAction("use.py", USE, "", ""), ...rename },
    ]),
  );
  const file = (name: string) => preview(page).getByRole("region", { name });
  await expect(file("geo.py")).toContainText("geo.py → lib/shapes.py");
  await expect(file("geo.py").locator(".editor.modified")).toContainText("def size");
  await expect(file("use.py")).toContainText("replaced in 3 places");

  await page.getByRole("checkbox", { name: "Include use.py" }).uncheck();
  await expect(preview(page)).toContainText("Preview of 2 files");
  await applyPreview(page);
  expect([app.read("lib/shapes.py"), app.read("docs/notes.txt")]).toEqual([GEO.replace("area", "size"), "notes\n"]);

  await lastStep(page).getByRole("link", { name: "Trace", exact: true }).click();
  const changes = page.getByRole("region", { name: "Changes" });
  await expect(changes).toContainText("notes.txt → docs/notes.txt");
  await expect(changes).toContainText("The file moves unchanged.");
});
