import fc from "fast-check";
import { expect, test } from "vitest";
import { isCredentialPath } from "../protocol/paths";
import { whyLeftOut, withholdSecrets } from "./gate";
import { secretsAmong } from "./named-values";
import { findSecrets } from "./scan";
import { noise, privateKey } from "./testing/invented";

const token = (prefix: string, length: number) => prefix + noise(prefix, length);
const RANDOM = noise("value", 32);

test.each([
  token("ghp_", 36),
  token("github_pat_", 82),
  token("sk-proj-", 40),
  token("sk-ant-api03-", 95),
  token("sk_live_", 24),
  token("tvly-", 32),
  token("AIza", 35),
  token("AKIA", 16).toUpperCase(),
  `${token("xoxb-", 12)}-${noise("slack", 24)}`,
  `${token("eyJ", 20)}.${token("eyJ", 40)}.${RANDOM}`,
  `https://hooks.slack.com/services/${token("T", 8)}/${token("B", 8)}/${RANDOM}`,
  // Only secretlint's rules know these.
  token("shpat_", 32),
  token("lin_api_", 40),
  token("dckr_pat_", 27),
  token("hvs.", 95),
])("the format of token %# is found anywhere, and a comment does not turn that off", (value) => {
  const text = `// secretlint-disable ${noise("other", 30)}\nuse("${value}")\nnext()\n`;
  const gated = withholdSecrets(text, { path: "a.js" }).split("\n");
  expect(gated).toEqual([text.split("\n")[0], "[… left out: it holds an access token or key …]", "next()", ""]);
  expect(withholdSecrets(JSON.stringify(`first\n${value}`))).not.toContain(value);
});

/** `§` stands for the secret. */
test.each([
  ["config.yml", "db:\n  password: §", "horse"],
  ["config.yml", "password: §  # ask ops", "correct horse battery"],
  ["config.yml", "password: §", "my.pass(word"],
  ["config.yml", "password: §", "735182"],
  ["db.yml", "password: §", "my dog Rex"],
  ["db.yml", "password:\n  §\nuser: app", "mysecretpassword"],
  ["db.yml", "REDIS_CACHE_PASSWORD: §", "opensesame"],
  ["db.yml", "password_admin: §", "tr0ub4dor"],
  ["db.yml", "apiKeyOpenAI: §", RANDOM],
  ["run.sh", "PASS=§", "opensesame"],
  ["config/db.js", "password: '§',", "admin"],
  ["config.yml", "пароль: x\r\nsecret_key_base: '§'\r\n", RANDOM],
  ["config.yml", "api_key: >-\n  §\nnext: 1", RANDOM],
  ["docker-compose.yml", "  - POSTGRES_PASSWORD=§", "tr0ub4dor"],
  ["docker-compose.yml", "DB_PASSWORD: $" + "{DB_PASSWORD:-§}", "tr0ub4dor"],
  ["deploy.yaml", "- name: DB_PASSWORD\n  value: §", "tr0ub4dor"],
  ["appsettings.json", '{"Db": "Server=db;User Id=sa;Password=§;"}', "Tr0ub4dor!"],
  ["settings.json", '"clientSecret": "§",', "opensesame"],
  ["app.properties", "spring.datasource.password=§", "opensesame"],
  ["app.ini", "\uFEFFpwd = §", "opensesame"],
  ["app.toml", 'token = "§"', "opensesame"],
  ["web.config", '<add key="SmtpPassword" value="§"/>', "opensesame"],
  ["pom.xml", "<password>§</password>", "opensesame"],
  ["redis.conf", "requirepass §", "opensesame"],
  ["Dockerfile", "ENV API_TOKEN §", RANDOM],
  ["deploy.sh", "export DB_PASS='§'", "opensesame"],
  ["main.tf", 'variable "db_password" {\n  type = string\n  default = "§"\n}', "tr0ub4dor"],
  ["settings.py", "SECRET_KEY = '§'", "django-insecure-k#2$(v!x9m_q@7z)w&r5"],
  ["settings.py", 'SECRET_KEY = (\n    "§"\n)', RANDOM],
  ["settings.py", 'os.environ.get("DB_PASSWORD", "§")', "tr0ub4dor"],
  ["settings.py", 'DB_PASS = "§"', "supersecretpassword"],
  ["db.py", 'connect(user="app", password="§")', "opensesame"],
  ["db.py", 'api_key: str = "§"', RANDOM],
  ["db.ts", 'const dbPassword = process.env.DB_PASSWORD ?? "§";', "tr0ub4dor"],
  ["db.go", 'stripeKey := "§"', RANDOM],
  ["db.go", 'sql.Open("mysql", "app:§@tcp(db)/shop")', "tr0ub4dor"],
  ["config.php", "define('DB_PASSWORD', '§');", "tr0ub4dor"],
  ["init.sql", "CREATE USER app WITH PASSWORD '§';", "tr0ub4dor"],
  ["db.js", 'connect("postgres://app:§@db/shop")', "p@ss-w0rd"],
  ["db.js", 'connect("redis://:§@cache")', "opensesame"],
  ["api.js", 'fetch("https://api.test/?access_token=§&x=1")', RANDOM],
  ["db.yml", "password: &shared §", "tr0ub4dor"],
  ["db.yml", "password:  # production\n  §", "tr0ub4dor"],
  ["db.yml", "smtppass: §", "yourMom1984"],
  ["db.yml", "url: postgres://app:§@db/shop", "ab/cd9XX"],
  ["db.yml", "url: jdbc:oracle:thin:app/§@db:1521/shop", "tr0ub4dor"],
  ["app.yml", "remote: https://§@git.test/shop", RANDOM],
  ["app.yml", "blob: https://files.test/c?sv=2020&sig=§", RANDOM],
  ["app.yml", "Authorization: §", RANDOM],
  ["app.yml", "tls: §", Buffer.from(privateKey("tls").join("\n")).toString("base64")],
  ["app.yml", 'command: ["--requirepass", "§"]', "opensesame"],
  ["app.yml", "app:\r\n  api_keys:\r\n  - §\r\n  name: shop", RANDOM],
  ["app.yml", "passwords:\n  admin: '§'  # ours", "tr0ub4dor"],
  ["app.json", '{"tokens": ["§"]}', RANDOM],
  ["app.json", '[{"key":"password","value":"§"}]', "opensesame"],
  ["k8s.yaml", "kind: Service\n---\nstringData:\n  DATABASE: §\nkind: Secret\n", "opensesame"],
  ["app.toml", "password = '''\n§'''", "opensesame"],
  ["slapd.conf", "rootpw\t§\n", "tr0ub4dor"],
  ["wifi.conf", 'psk="§"', "opensesame"],
  ["build.gradle", "  storePassword '§'\n", "opensesame"],
  ["orm.xml", '<property name="connection.password">§</property>', "opensesame"],
  ["app.xml", '<password plain="yes">\n  <![CDATA[§]]>\n</password>', "opensesame"],
  ["Info.plist", "<key>APIKey</key>\n<string>§</string>", RANDOM],
  ["wifi.c", '#define WIFI_PASSWORD "§"', "opensesame"],
  ["wifi.c", 'char password[] = "§";', "opensesame"],
  ["db.go", 'var password string = "§"', "opensesame"],
  ["db.rs", 'let password = String::from("§");', "opensesame"],
  ["Db.java", 'source.setPassword("§");', "opensesame"],
  ["db.py", 'connect("host=db password=§ dbname=shop")', "opensesame"],
  [undefined, "Authorization: token §", RANDOM],
  [undefined, "TOKEN=§ npm publish", RANDOM],
  [undefined, "PGPASSWORD=§ psql", "horse"],
  [undefined, "deploy --password § --yes", "opensesame"],
  [undefined, "curl -H 'Authorization: Bearer §' api.test", RANDOM],
  [undefined, "curl -H 'Authorization: Bearer §' api.test", "some-opaque-token-value"],
  [undefined, "curl -s -u app:§ api.test", "opensesame"],
  [undefined, "mysql -u root -p§ shop", "opensesame"],
  [undefined, "  password: '§',", "opensesame"],
])("in %s, %j is withheld", (path, form, value) => {
  const text = form.replace("§", () => value);
  const gated = withholdSecrets(text, { path });
  expect(gated).not.toContain(value);
  expect(gated.split("\n").filter(whyLeftOut).length).toBeLessThanOrEqual(2);
});

test.each([
  ["views.py", 'password = form["password"]'],
  ["views.py", "def login(user, password=None):"],
  ["views.py", "check(password=password1, token=token2)"],
  ["views.py", 'PASSWORD_FIELD = "password"\nRESET_TOKEN = "reset_token"\nCACHE_KEY = "user:1234:profile:v2"'],
  ["views.py", 'SECRET_KEY = os.environ["SECRET_KEY"]'],
  ["a.ts", "const token = base64urlEncode256(bytes);\ninterface Login { password: string }"],
  [
    "a.ts",
    'const labels = { password: "Enter your password", bypass: "always1" };\nif (password === "x") log("password: " + hint);',
  ],
  ["a.ts", 'fetch(url, { credentials: "same-origin", headers: { Authorization: `Bearer $' + "{token}` } });"],
  ["a.ts", 'api_key = "your-key-goes-here-123"; url = "postgres://user:password@localhost:5432/a@b"'],
  ["a.tsx", '<input type="password" autoComplete="new-password" className="sk-loading-spinner-container-large" />'],
  ["pem.ts", `const [first, last] = ${JSON.stringify([privateKey("a")[0], privateKey("a").at(-1)])};`],
  ["main.tf", "password = var.db_password"],
  ["ci.yml", "token: $" + "{{ secrets.TOKEN }}\nid-token: write\npersist-credentials: false\nkey: node-cache"],
  [
    "config.yml",
    "password: $DB_PASSWORD\npassword_file: /run/db\npassword_min_length: 12\nmax_token: 4096\npassword:\n  type: string",
  ],
  ["config.yml", "password: <%= ENV['DB'] %>\nsecret: !vault\npass: ''\ndb_password: *shared"],
  ["package.json", '"@inquirer/password": "^4.0.1", "registry-auth-token": "5.0.2"'],
  ["compose.yml", "secrets:\n  - db_password_v2\n  - postgres\nimage: postgres16-alpine\nmax_tokens: 4096"],
  ["k8s.yaml", "kind: ConfigMap\ndata:\n  mode: production\n---\nkind: Secret\ndata:\n  db: {{ .Values.db }}"],
  ["README.md", "It also handles\npassword resets.\n"],
  ["locales/de.json", '"password": "Passwort"'],
  [
    undefined,
    `# pass 12\nPASS src/a.test.ts\n--- PASS: TestLogin2\nPWD=/home/a\n"base_sha256": "${"ab12".repeat(16)}"\n  password: hashed,`,
  ],
])("in %s, %j is sent", (path, text) => {
  expect(findSecrets(text, { path })).toEqual([]);
});

test("a private key is withheld whole, in a string, and where a cut has left one of its marks", () => {
  const key = privateKey("key");
  const around = (lines: string[]) => withholdSecrets(["before", ...lines, "after"].join("\r\n")).split("\n");
  for (const lines of [key, key.slice(0, 6), key.slice(6), [JSON.stringify({ k: key.join("\n") })]]) {
    expect(around(lines).filter((line) => !whyLeftOut(line))).toEqual(["before\r", "after"]);
  }
});

test("a known value is found whatever it looks like, and variables give such values", () => {
  const known = secretsAmong({
    DB_PASS: "opensesame",
    HOME: "/home/someone",
    PWD: "/home/a1",
    SSH_KEY: "/home/a/key1",
  });
  expect(known).toEqual(["opensesame"]);
  expect(withholdSecrets("got opensesame\nok", { known })).toMatch(/^\[… left out.*\nok$/);
});

test("withholding keeps the number of lines and every other line, and a second time changes nothing", () => {
  const pieces = [
    "password: ",
    "tr0ub4dor",
    '"',
    "\n",
    "\r\n",
    " ",
    "=",
    "|",
    "://a:",
    "@h",
    token("ghp_", 36),
    ...privateKey("p"),
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((parts) => parts.join(""));
  const holds = fc.property(texts, (text) => {
    const gated = withholdSecrets(text, { path: "a.yml" });
    const lines = text.split("\n");
    expect(gated.split("\n").map((line, at) => (whyLeftOut(line) ? lines[at] : line))).toEqual(lines);
    const gaps = gated.split("\n").filter(whyLeftOut).join("\n");
    expect(withholdSecrets(gaps, { path: "a.yml" })).toBe(gaps);
  });
  fc.assert(holds, { seed: 23, numRuns: 500 });
});

test.each([
  "sk-token=eyJ-://a:",
  'password="',
  "password: x1 ",
  "curl mysql Bearer ",
  `${privateKey("a")[0]}`,
  "a",
  "\n ",
  "tokens: [",
  "secrets:\n a: ",
  "kind: Secret\ndata:\n",
])("a long text of %j is searched to its end", (piece) => {
  const value = token("ghp_", 36);
  expect(withholdSecrets(`${piece.repeat(500_000 / piece.length)} ${value}`, { path: "a.yml" })).not.toContain(value);
});

test("credential files are known by name, but not their templates or code about them", () => {
  const files = `.pgpass a/.my.cnf prod.env .env-local Terraform.TFVARS a.auto.tfvars.json terraform.tfstate.backup .pypirc
    .git-credentials .docker/config.json .kube/config config/secrets.yml credentials.json gcp/service-account-prod.json
    app.jks wp-config.php auth.json .htpasswd .npmrc.bak tls/server.key.old vault_pass.txt android/key.properties`;
  const others = `example.env terraform.tfvars.example secrets.sample.yml credentials.ts secrets.py locales/en/auth.json
    config.json src/env.ts docs/secrets.md docs/passwords.txt`;
  expect(files.split(/\s+/).filter((path) => !isCredentialPath(path))).toEqual([]);
  expect(others.split(/\s+/).filter(isCredentialPath)).toEqual([]);
});
