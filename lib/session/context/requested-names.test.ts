import { expect, test } from "vitest";
import { scratchWorkspace } from "../../workspace/testing/scratch";
import { workspaceReader } from "./workspace-reader";

test("a composed name finds its decomposed file", () => {
  const onDisk = "résumés/ガイド.md".normalize("NFD");
  const reader = workspaceReader({ workspace: scratchWorkspace({ [onDisk]: "text\n" }) });
  expect(reader.file(reader.pathOf(onDisk.normalize("NFC")))).toMatchObject({ path: onDisk, text: "text\n" });
});
