import { expect, test } from "vitest";
import { likelySecretIn } from "./likely-secrets";

const NOISE = "Zq7Rt2Lm9Xw4Bn6Vc1Kd8Hs3Jf5Gp0YaEu2T";
const inFile = (line: string) => likelySecretIn({ replay: { files: { "a.ts": ["", line] } } }, []);

test.each([
  `-----BEGIN ${"OPENSSH PRIVATE"} KEY-----`,
  `id = "AKIA${NOISE.slice(0, 16).toUpperCase()}"`,
  `ghp_${NOISE}`,
  `sk-proj-${NOISE}`,
  `tvly-${NOISE}`,
  `xoxb-${NOISE}`,
  `eyJ${NOISE}.eyJ${NOISE}.${NOISE}`,
  "postgres://app:s3cr3t@db.example/app",
  'const dbPassword = "hunter2hunter2";',
  `"api_key": "${NOISE}"`,
  `SECRET_KEY=${NOISE}`,
])("%s is found, and not repeated", (line) => {
  expect(inFile(line)).toMatch(/^an? [\w ]+ in a\.ts, line 2$/);
  const reply = JSON.stringify({ content: `first\n${line}\n` });
  expect(likelySecretIn({ replay: { inputs: [{ text: [reply] }] } }, [])).toMatch(/ in a reply$/);
});

test.each([
  "const token = process.env.API_TOKEN;",
  "const token = base64urlEncode256(bytes);",
  'password: "required",',
  'api_key = "your-key-goes-here-123"',
  "postgres://user:password@localhost/app",
  "https://example.com:8080/a@b",
  'class="sk-loading-spinner-container-large"',
  `"base_sha256": "${"ab12".repeat(16)}"`,
])("%s is ordinary code", (line) => {
  expect(inFile(line)).toBeNull();
});

test("a long line of near misses is searched to its end", () => {
  expect(inFile(`${"sk-token=eyJ-://a:".repeat(50_000)} ghp_${NOISE}`)).toContain("GitHub");
});
