import fs from "node:fs";
import { gunzipSync } from "node:zlib";
import type { Locator, Page } from "@playwright/test";
import { type StandInModel, startStandInModel } from "../../lib/model/testing/stand-in-model";
import type { Trace } from "../../lib/traces/trace-format";
import { RETRY, RETRY_PATH } from "./retry-file";
import type { AppOptions, ServedApp } from "./served-app";
import { test as base, expect } from "./test";

export const MODEL_KEY = "sk-7Hq2LmXw09RtVb41zz";

interface Fixtures {
  model: StandInModel;
  /** Starts the app with the stand-in as its model, and opens its first page. */
  openWithModel: (options?: AppOptions) => Promise<ServedApp>;
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  model: async ({}, use) => {
    const model = await startStandInModel();
    await use(model);
    await model.close();
  },
  openWithModel: async ({ page, startApp, model }, use) => {
    await use(async ({ env, ...options } = {}) => {
      const ownEnv = { PAPAYU_LLM_API_URL: model.url, PAPAYU_LLM_MODEL: "stand-in", PAPAYU_LLM_API_KEY: MODEL_KEY };
      const app = await startApp({ files: { [RETRY_PATH]: RETRY }, ...options, env: { ...ownEnv, ...env } });
      await page.goto(app.link());
      return app;
    });
  },
});

export const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });
export const press = (within: Page | Locator, name: string) => button(within, name).click();
export const messageBox = (page: Page) => page.getByRole("textbox", { name: "Message", exact: true });
export const lastStep = (page: Page) => page.getByRole("article").last();
export const preview = (page: Page) => page.getByRole("region", { name: "Preview", exact: true });

/** Sends a message, and waits until the conversation shows its step. */
export async function say(page: Page, text: string) {
  const steps = await page.getByRole("article").count();
  await messageBox(page).fill(text);
  await messageBox(page).press("Enter");
  await expect(page.getByRole("article").nth(steps)).toBeVisible();
}

export async function applyPreview(page: Page) {
  await press(page, "Apply");
  await expect(lastStep(page)).toContainText(/Applied to \d+ files?\./);
}

/** Waits until a control can be seen without scrolling: in the window, and under no bar. */
export async function expectInTheClear(control: Locator) {
  const isOnTop = (element: Element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  };
  await expect.poll(() => control.evaluate(isOnTop)).toBe(true);
}

/** The trace that a step links to, as it lies on disk. */
export async function traceOf(app: ServedApp, step: Locator): Promise<Trace> {
  const href = await step.getByRole("link", { name: "Trace", exact: true }).getAttribute("href");
  return JSON.parse(app.read(`.papa-yu${href}.json`));
}

/** The text of every file below a folder. Compressed files are unpacked. */
export function everythingIn(folder: string) {
  const entries = fs.readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const files = entries.map(({ parentPath, name }) => `${parentPath}/${name}`);
  return files
    .map((file) => (file.endsWith(".gz") ? gunzipSync(fs.readFileSync(file)) : fs.readFileSync(file)))
    .join("\n");
}

/** Copies the prompt as a user does, and gives what reached the clipboard. */
export async function copyPrompt(page: Page) {
  await press(page, "Copy prompt");
  await expect(page.getByText("Copied", { exact: true })).toBeAttached();
  return page.evaluate(() => navigator.clipboard.readText());
}

/** Pastes a chat's reply, and waits until the box that took it has gone. */
export async function pasteReply(page: Page, text: string) {
  const box = await page.getByRole("textbox", { name: "The chat's reply" }).elementHandle();
  await box?.fill(text);
  await press(page, "Continue");
  await box?.waitForElementState("hidden");
}

export async function pasteReadyReply(page: Page, text: string) {
  await press(page, "Paste a reply");
  await page.getByRole("textbox", { name: "Ready reply" }).fill(text);
  await press(page.getByRole("dialog"), "Preview");
}
