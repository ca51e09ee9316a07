import { readFileSync } from "node:fs";

const { timeoutMs } = JSON.parse(readFileSync("config.json", "utf8"));

console.log("checking config.json");
if (timeoutMs > 30_000) {
  console.error(`timeoutMs is ${timeoutMs}, but the gateway hangs up after 30000`);
  process.exit(1);
}
console.log("ok");
