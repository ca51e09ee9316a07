import { expect, test } from "vitest";
import { definitionsIn } from "./definitions";

test.each([
  "async def total(cart):",
  "export default async function total() {",
  "export const total = (cart) =>",
  "  private async total(cart: Cart): Promise<number> {",
  "  total = (cart) => {",
  "Cart.prototype.total = function () {",
  "func (c *Cart) total() int {",
  "    pub(crate) fn total(&self) -> u32 {",
  "    public static List<Item> total(Cart cart) throws IOException {",
  "static int *total(struct cart *cart)\r\n{\r\n",
  "int Cart::total() const {",
  "  def self.total",
  "#define total 3",
])("%j defines total", (text) => {
  expect(definitionsIn("a", text).map(({ name }) => name)).toEqual(["total"]);
});

test.each([
  "  if (total) {",
  "  } else if (total(cart)) {",
  "  total(cart);",
  "    total = 3",
  "  class that holds a total",
])("%j defines nothing", (text) => expect(definitionsIn("a", text)).toEqual([]));
