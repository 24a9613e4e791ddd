-- Where a forgetting goes is decided when it is made, so that sharing a project later sends no old forgetting.
ALTER TABLE tombstones ADD COLUMN to_hub INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tombstones ADD COLUMN to_team INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tombstones ADD COLUMN keeps_backups INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tombstones ADD COLUMN is_local INTEGER NOT NULL DEFAULT 0;  -- not even an export carries it
ALTER TABLE tombstones ADD COLUMN awaits_mirror INTEGER NOT NULL DEFAULT 0;  -- it is not in forgotten.txt yet
CREATE INDEX tombstones_to_mirror ON tombstones (gid) WHERE awaits_mirror;
UPDATE tombstones SET to_hub = 1 WHERE for_good AND gid IN (SELECT key FROM hub_entries JOIN hub_shares USING (hub_project));
UPDATE tombstones SET to_team = 1 WHERE for_good AND gid IN (SELECT gid FROM shares WHERE NOT withdrawn);

-- The teammate who wrote a memory: a git author's name, or a role on the hub. Null for this machine's user.
ALTER TABLE memories ADD COLUMN author TEXT;
UPDATE memories SET author = 'a teammate' WHERE gid IN (SELECT gid FROM shares WHERE incoming)
OR project_id IN (SELECT project_id FROM hub_shares WHERE knowledge_only)
AND gid IN (SELECT gid FROM changes WHERE action = 'created' AND source = 'hub');

-- Keyed digests of the values that redaction removed from a session, by which they are recognised when they recur.
-- The key is a file beside the database, so a backup or a copy of this table cannot be used to test guesses.
CREATE TABLE removed_values (
    session TEXT NOT NULL,
    length INTEGER NOT NULL,
    digest BLOB NOT NULL,
    PRIMARY KEY (session, length, digest)
) WITHOUT ROWID;
