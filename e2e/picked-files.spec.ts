import { noise } from "../lib/secrets/testing/invented";
import { copyPrompt, lastStep, press, say } from "./support/session";
import { expect, expectAccessible, test } from "./support/test";

const FILES = {
  "src/billing.py": "def apply_discount(cart):\n    return cart.total - cart.coupon\n",
  "src/checkout.py": "def checkout(cart):\n    return log(cart.coupon)\n",
  "src/parcel.go": "func EstimateDelivery() int {\n\treturn 3\n}\n",
};

test("files are picked for a request, one is dropped, and another is added by its symbol", async ({
  page,
  startApp,
}) => {
  const app = await startApp({ files: FILES });
  await page.goto(app.link());
  await press(page, "Add files");
  await page.getByRole("combobox").fill("estimatedel");
  await page.getByRole("option", { name: "src/parcel.go defines EstimateDelivery" }).click();
  await page.keyboard.press("Escape");
  await say(page, "the coupon is taken off the total twice");

  const picked = lastStep(page).getByRole("list", { name: "Picked files" }).getByRole("listitem");
  await expect(picked).toHaveText(["src/billing.py", "src/checkout.py"]);
  await expectAccessible(page);
  await press(page, "Drop src/checkout.py");
  await expect(picked).toHaveText(["src/billing.py"]);
  await expect.poll(() => copyPrompt(page)).not.toContain("FILE[src/checkout.py]");
  expect(await copyPrompt(page)).toMatch(/FILE\[src\/parcel\.go\].*FILE\[src\/billing\.py\]/s);

  await say(page, "keep the coupon in the log");
  await expect(picked).toHaveText(["src/billing.py"]);
});

test("what was withheld is listed, and one click sends it", async ({ page, startApp }) => {
  const password = noise("database", 16);
  const app = await startApp({
    files: { "config.yml": `database: shop\npassword: ${password}\n`, "prod.env": `DATABASE=${password}\n` },
  });
  await page.goto(app.link());
  await say(page, "retry the database connect");
  await expect.poll(() => copyPrompt(page)).toContain("[… line 2 left out: it holds a password …]");
  expect(await copyPrompt(page)).not.toContain(password);

  await lastStep(page).getByText("Withheld from the model").click();
  await expect(lastStep(page).getByRole("list", { name: "Withheld" })).toContainText("config.yml · line 2: a password");
  await expectAccessible(page);
  await press(page, "Send it: config.yml");
  await expect(lastStep(page)).toContainText("Send config.yml too");
  await expect.poll(() => copyPrompt(page)).toContain(`password: ${password}`);
  expect(await copyPrompt(page)).not.toContain("prod.env");
});
