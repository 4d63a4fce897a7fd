-- The session that the studio's chat shows a run in, whether or not the run gave an answer.
ALTER TABLE runs ADD COLUMN chat TEXT;

CREATE INDEX runs_by_chat ON runs (path, chat) WHERE chat IS NOT NULL;
