ALTER TABLE traces ADD COLUMN cached_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE traces ADD COLUMN failed_cached_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE traces ADD COLUMN failures TEXT NOT NULL DEFAULT '[]';
ALTER TABLE traces ADD COLUMN request_digest TEXT;
ALTER TABLE traces ADD COLUMN sequel TEXT;
ALTER TABLE traces ADD COLUMN episode TEXT;
CREATE INDEX traces_session_id_idx ON traces (session_id);

ALTER TABLE rollups ADD COLUMN cached_tokens BIGINT NOT NULL DEFAULT 0;
ALTER TABLE rollups ADD COLUMN failed_cached_tokens BIGINT NOT NULL DEFAULT 0;

CREATE TABLE sessions (
  session_id TEXT NOT NULL PRIMARY KEY,
  story_stamp BIGINT,
  updated_at BIGINT NOT NULL,
  trouble INTEGER NOT NULL,
  summary TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX sessions_story_stamp_idx ON sessions (story_stamp);
CREATE INDEX sessions_updated_at_idx ON sessions (updated_at);
CREATE INDEX sessions_trouble_updated_at_idx ON sessions (trouble, updated_at);

CREATE TABLE stale_sessions (
  session_id TEXT NOT NULL PRIMARY KEY
) WITHOUT ROWID;
