CREATE TABLE files (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  trace_id TEXT NOT NULL,
  stamp BIGINT NOT NULL,
  code TEXT,
  reason TEXT
);
CREATE UNIQUE INDEX files_trace_id_key ON files (trace_id);
CREATE INDEX files_code_idx ON files (code);

CREATE TABLE traces (
  id INTEGER NOT NULL PRIMARY KEY,
  profile_id BIGINT NOT NULL,
  created_at BIGINT NOT NULL,
  session_id TEXT,
  protocol_attempts TEXT NOT NULL,
  repair_injected_sha256 BOOLEAN NOT NULL,
  online_context_injected BOOLEAN NOT NULL,
  input_digest TEXT,
  counted TEXT NOT NULL,
  listed TEXT NOT NULL,
  episode TEXT
);
CREATE INDEX traces_session_id_idx ON traces (session_id);
CREATE INDEX traces_protocol_attempts_created_at_idx ON traces (protocol_attempts, created_at);
CREATE INDEX traces_repair_injected_sha256_created_at_idx ON traces (repair_injected_sha256, created_at);
CREATE INDEX traces_online_context_injected_created_at_idx ON traces (online_context_injected, created_at);

CREATE TABLE profiles (
  id BIGINT NOT NULL PRIMARY KEY,
  facts TEXT NOT NULL
) WITHOUT ROWID;

-- Paths, labels, error codes and causes.
CREATE TABLE trace_terms (
  key TEXT NOT NULL,
  value TEXT NOT NULL,
  trace INTEGER NOT NULL,
  written TEXT,
  in_experiment BOOLEAN NOT NULL,
  PRIMARY KEY (key, value, trace)
) WITHOUT ROWID;
CREATE INDEX trace_terms_trace_idx ON trace_terms (trace);

-- Text that is not ASCII arrives cut and folded by lib/query/tokenize.ts, and this tokenizer leaves those words whole.
CREATE VIRTUAL TABLE trace_words USING fts5 (words, content = '', contentless_delete = 1, tokenize = 'ascii');

CREATE TABLE sessions (
  session_id TEXT NOT NULL PRIMARY KEY,
  story_stamp BIGINT,
  updated_at BIGINT NOT NULL,
  trouble INTEGER NOT NULL,
  summary TEXT NOT NULL,
  sequels TEXT
) WITHOUT ROWID;
CREATE INDEX sessions_story_stamp_idx ON sessions (story_stamp);
CREATE INDEX sessions_updated_at_idx ON sessions (updated_at);
CREATE INDEX sessions_trouble_updated_at_idx ON sessions (trouble, updated_at);

CREATE TABLE stale_sessions (
  session_id TEXT NOT NULL PRIMARY KEY
) WITHOUT ROWID;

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

CREATE TRIGGER forget_file AFTER DELETE ON files WHEN OLD.code IS NULL BEGIN
  INSERT OR IGNORE INTO stale_sessions SELECT session_id FROM traces WHERE id = OLD.id AND episode IS NOT NULL;
  DELETE FROM traces WHERE id = OLD.id;
  DELETE FROM trace_terms WHERE trace = OLD.id;
  DELETE FROM trace_words WHERE rowid = OLD.id;
END;
