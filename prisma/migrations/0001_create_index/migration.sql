CREATE TABLE traces (
  id INTEGER NOT NULL PRIMARY KEY,
  trace_id TEXT NOT NULL,
  stamp BIGINT NOT NULL,
  profile_id INTEGER NOT NULL,
  created_at BIGINT NOT NULL,
  protocol_attempts TEXT NOT NULL,
  repair_injected_sha256 BOOLEAN NOT NULL,
  online_context_injected BOOLEAN NOT NULL,
  session_id TEXT,
  goal TEXT NOT NULL,
  error_code TEXT,
  error_codes TEXT NOT NULL,
  cause TEXT,
  message TEXT,
  path TEXT,
  path_count INTEGER NOT NULL,
  tokens INTEGER NOT NULL,
  failed_tokens INTEGER NOT NULL,
  duration_ms INTEGER,
  input_digest TEXT
);
CREATE UNIQUE INDEX traces_trace_id_key ON traces (trace_id);
CREATE INDEX traces_created_at_id_profile_id_idx ON traces (created_at, id, profile_id);
CREATE INDEX traces_profile_id_created_at_idx ON traces (profile_id, created_at);
CREATE INDEX traces_protocol_attempts_created_at_idx ON traces (protocol_attempts, created_at);
CREATE INDEX traces_repair_injected_sha256_created_at_idx ON traces (repair_injected_sha256, created_at);
CREATE INDEX traces_online_context_injected_created_at_idx ON traces (online_context_injected, created_at);
CREATE INDEX traces_input_digest_idx ON traces (input_digest);

CREATE TABLE profiles (
  id INTEGER NOT NULL PRIMARY KEY,
  facts TEXT NOT NULL
);
CREATE UNIQUE INDEX profiles_facts_key ON profiles (facts);

CREATE TABLE trace_terms (
  key TEXT NOT NULL,
  value TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  trace INTEGER NOT NULL,
  label TEXT,
  PRIMARY KEY (key, value, created_at, trace)
) WITHOUT ROWID;
CREATE INDEX trace_terms_trace_idx ON trace_terms (trace);

CREATE TABLE rollups (
  span INTEGER NOT NULL,
  start BIGINT NOT NULL,
  profile_id INTEGER NOT NULL,
  traces INTEGER NOT NULL,
  tokens BIGINT NOT NULL,
  failed_tokens BIGINT NOT NULL,
  PRIMARY KEY (span, start, profile_id)
) WITHOUT ROWID;

CREATE TABLE unreadable_files (
  trace_id TEXT NOT NULL PRIMARY KEY,
  stamp BIGINT NOT NULL,
  code TEXT NOT NULL,
  reason TEXT NOT NULL
);

CREATE TABLE index_state (
  id INTEGER NOT NULL PRIMARY KEY,
  revision BIGINT NOT NULL,
  filled BOOLEAN NOT NULL,
  files_done INTEGER NOT NULL,
  files_total INTEGER NOT NULL,
  writer_pid INTEGER NOT NULL,
  problem TEXT
);
INSERT INTO index_state VALUES (1, CAST(unixepoch('subsec') * 1000 AS INTEGER), 0, 0, 0, 0, NULL);

-- Text that is not ASCII arrives cut and folded by lib/query/tokenize.ts, and this tokenizer leaves those words whole.
CREATE VIRTUAL TABLE trace_words USING fts5 (words, content = '', contentless_delete = 1, tokenize = 'ascii');

CREATE TRIGGER drop_empty_rollup AFTER UPDATE OF traces ON rollups WHEN NEW.traces = 0 BEGIN
  DELETE FROM rollups WHERE span = NEW.span AND start = NEW.start AND profile_id = NEW.profile_id;
END;
