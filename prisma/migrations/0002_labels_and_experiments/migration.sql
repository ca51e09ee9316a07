ALTER TABLE trace_terms RENAME COLUMN label TO written;
ALTER TABLE trace_terms ADD COLUMN in_experiment BOOLEAN NOT NULL DEFAULT 0;

CREATE TABLE counted_labels (
  label TEXT NOT NULL PRIMARY KEY,
  written TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE label_rollups (
  span INTEGER NOT NULL,
  start BIGINT NOT NULL,
  label TEXT NOT NULL,
  profile_id INTEGER NOT NULL,
  traces INTEGER NOT NULL,
  PRIMARY KEY (span, start, label, profile_id)
) WITHOUT ROWID;

CREATE TRIGGER drop_empty_label_rollup AFTER UPDATE OF traces ON label_rollups WHEN NEW.traces = 0 BEGIN
  DELETE FROM label_rollups WHERE (span, start, label, profile_id) = (NEW.span, NEW.start, NEW.label, NEW.profile_id);
END;
