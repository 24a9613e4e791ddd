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

-- model/verdicts.py explains the kinds. session_id is set for those that travel with a session, not with a memory.
CREATE TABLE verdicts (
    subject TEXT NOT NULL,
    kind TEXT NOT NULL,
    other TEXT NOT NULL DEFAULT '',
    holds INTEGER NOT NULL DEFAULT 1,
    revision INTEGER NOT NULL DEFAULT 1,
    who TEXT NOT NULL DEFAULT 'user',
    at INTEGER NOT NULL,
    session_id INTEGER REFERENCES sessions,
    PRIMARY KEY (subject, kind, other)
) WITHOUT ROWID;
CREATE INDEX verdicts_by_other ON verdicts (other) WHERE other != '';
CREATE INDEX verdicts_by_session ON verdicts (session_id) WHERE session_id IS NOT NULL;
ALTER TABLE memories ADD COLUMN reworded_by TEXT;
CREATE INDEX memories_by_session_and_type ON memories (session_id, type, created_at) WHERE session_id IS NOT NULL;

-- model/story.py explains the kinds. A fact may outlive its source, so source_id is no foreign key.
CREATE TABLE facts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    summary_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    turn INTEGER NOT NULL,
    place INTEGER NOT NULL,  -- within its turn
    task INTEGER NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    source_id INTEGER NOT NULL,
    source_gid TEXT NOT NULL,
    at INTEGER NOT NULL,
    subject TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX facts_by_turn ON facts (summary_id, turn, place);
CREATE INDEX facts_by_kind ON facts (summary_id, kind, turn, place);
CREATE INDEX facts_by_time ON facts (kind, at) WHERE kind IN ('task', 'check', 'commit');
CREATE INDEX facts_by_source ON facts (source_gid);
CREATE INDEX facts_by_subject ON facts (subject, at) WHERE subject != '';

ALTER TABLE sessions ADD COLUMN is_own INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN is_incomplete INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN story_kept_until INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN package TEXT NOT NULL DEFAULT '';  -- of a monorepo, if it was opened in one
ALTER TABLE sessions ADD COLUMN process INTEGER;  -- the id of the one that ran its last hook
ALTER TABLE sessions ADD COLUMN process_is_steady INTEGER NOT NULL DEFAULT 0;  -- it ran the one before too
-- Sessions that began in an excluded folder, by a digest of their key. They stay out wherever they go.
CREATE TABLE excluded_sessions (digest TEXT PRIMARY KEY, folder TEXT NOT NULL) WITHOUT ROWID;

-- Each link is here in both directions. One that does not hold keeps a submodule from being linked again.
CREATE TABLE project_links (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    other_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    holds INTEGER NOT NULL,
    PRIMARY KEY (project_id, other_id)
) WITHOUT ROWID;

CREATE INDEX injection_items_by_memory ON injection_items (memory_id);

-- What git was last seen to say. store/checkouts.py and store/branches.py explain the columns.
CREATE TABLE checkouts (
    root TEXT PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    signature TEXT NOT NULL,
    head TEXT NOT NULL,
    at INTEGER NOT NULL,
    past INTEGER NOT NULL,
    failed_in REAL NOT NULL,
    news TEXT
) WITHOUT ROWID;

-- The names that a checkout's commits removed, each as a digest.
CREATE TABLE removals (
    root TEXT NOT NULL,
    name INTEGER NOT NULL,
    hash TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (root, name)
) WITHOUT ROWID;

-- The first commit that was seen to hold a recorded edit.
CREATE TABLE landings (
    edit_id INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    hash TEXT NOT NULL,
    at INTEGER NOT NULL,
    session_id INTEGER,
    edited_at INTEGER NOT NULL
);
CREATE INDEX landings_by_session ON landings (session_id, edited_at);
CREATE INDEX landings_by_time ON landings (edited_at);
CREATE INDEX landings_by_commit ON landings (hash);

CREATE TABLE branches (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL,
    state TEXT NOT NULL,
    tip TEXT NOT NULL,
    merged_by TEXT NOT NULL,
    merged_at INTEGER NOT NULL,
    number TEXT NOT NULL,
    seen TEXT NOT NULL,
    PRIMARY KEY (project_id, name)
) WITHOUT ROWID;

-- The rest brings schema 2's data forward. What needs more than SQL waits in `old_sessions` for totalrecall/upgrade.
INSERT INTO verdicts (subject, kind, other, at)
SELECT m.gid, 'replaced', coalesce(new.gid, ''), m.updated_at FROM memories m LEFT JOIN memories new ON new.id = m.replaced_by
WHERE m.state = 'superseded' OR m.state = 'held' AND m.replaced_by IS NOT NULL
UNION ALL
SELECT gid, 'wrong', '', updated_at FROM memories WHERE state = 'wrong' AND id NOT IN wrong_by_source
UNION ALL
SELECT m.gid, 'wrong', coalesce(min(source.gid), ''), m.updated_at FROM memories m
LEFT JOIN memory_sources link ON link.memory_id = m.id LEFT JOIN memories source ON source.id = link.source_id AND source.state = 'wrong'
WHERE m.state = 'wrong' AND m.id IN wrong_by_source GROUP BY m.id
UNION ALL
SELECT gid, 'hidden', '', updated_at FROM memories WHERE state = 'held'
UNION ALL
SELECT gid, 'confirmed', '', updated_at FROM memories m
WHERE kind = 'knowledge' AND confirmed AND EXISTS (SELECT 1 FROM memory_sources WHERE memory_id = m.id)
UNION ALL
SELECT gid, 'pinned', '', updated_at FROM memories WHERE kind IN ('knowledge', 'context') AND details ->> 'pinned'
UNION ALL
SELECT gid, 'exhausted', '', updated_at FROM memories WHERE id IN spent_sources
UNION ALL
SELECT rule.gid, 'repeated', prompt.gid, prompt.created_at FROM rule_repeats
JOIN memories rule ON rule.id = rule_id JOIN memories prompt ON prompt.id = prompt_id
UNION ALL
SELECT newer.gid, 'compatible', older.gid, newer.updated_at FROM conflicts
JOIN memories newer ON newer.id = newer_id JOIN memories older ON older.id = older_id
WHERE dismissed AND NOT instr(coalesce(newer.details ->> 'overrides', ''), older.gid)
AND NOT instr(coalesce(older.details ->> 'overrides', ''), newer.gid)
UNION ALL
SELECT DISTINCT rule.value, 'overridden', gid, updated_at
FROM memories, json_each('["' || replace(details ->> 'overrides', ' ', '","') || '"]') rule
WHERE kind = 'knowledge' AND details ->> 'overrides' != '';

UPDATE memories SET reworded_by = iif(details ->> 'reworded_by_assistant', 'assistant', 'user')
WHERE details ->> 'reworded_by_assistant' OR kind = 'summary' AND details ->> 'edited'
OR content_hash != (SELECT d.content_hash FROM derivations d WHERE memory_id = memories.id) AND kind != 'summary';
INSERT INTO verdicts (subject, kind, who, at)
SELECT gid, 'reworded', reworded_by, updated_at FROM memories WHERE reworded_by IS NOT NULL;

INSERT OR IGNORE INTO verdicts (subject, kind, other, at, session_id)
SELECT mark.value, 'ticked', s.key, m.updated_at, s.id FROM state
JOIN memories m ON m.id = substr(state.key, 12) + 0 JOIN sessions s ON s.id = m.session_id, json_each(state.value) mark
WHERE state.key GLOB 'ticked_off.*'
UNION ALL
SELECT mark.value, 'ticked', m.gid, m.updated_at, NULL FROM state
JOIN memories m ON m.id = substr(state.key, 12) + 0, json_each(state.value) mark
WHERE state.key GLOB 'ticked_off.*' AND m.session_id IS NULL
UNION ALL
SELECT s.key, 'skipped', '0 ' || state.value, s.last_event_at, s.id FROM state
JOIN sessions s ON s.key = substr(state.key, instr(state.key, '.') + 1)
WHERE state.key GLOB 'sealed.*' OR state.key GLOB 'adopted.*'
UNION ALL
SELECT key, 'cut', summarised_since - 1, summarised_since, id FROM sessions WHERE summarised_since
UNION ALL
SELECT s.key, 'cut', m.as_of, m.as_of, s.id FROM sessions s JOIN memories m ON m.session_id = s.id
WHERE m.kind = 'summary' AND m.origin = 'assistant' AND s.editor IS NOT NULL AND (m.as_of < s.summarised_since OR m.state = 'wrong');
UPDATE verdicts SET session_id = (SELECT session_id FROM memories WHERE gid = subject)
WHERE subject IN (SELECT gid FROM memories WHERE kind = 'summary');

UPDATE sessions SET is_own = derived_with IS NOT NULL, is_incomplete = EXISTS (
    SELECT 1 FROM state WHERE key IN ('forgotten_in.' || sessions.id, 'expired_in.' || sessions.id)
);
INSERT INTO excluded_sessions SELECT substr(key, 10), value ->> '$' FROM state WHERE key GLOB 'excluded.*';
CREATE TABLE old_sessions (
    id INTEGER PRIMARY KEY,
    has_expired INTEGER NOT NULL,  -- its summary tells of records that are gone
    was_read_by_first_release INTEGER NOT NULL,
    tasks TEXT NOT NULL  -- JSON: those of its summaries, as schema 2 had them
);
INSERT INTO old_sessions SELECT
    id,
    EXISTS (SELECT 1 FROM state WHERE key IN ('expired_in.' || s.id, 'watched_in.' || s.id) AND value != 'null'),
    derived_with IS 1 OR key IN (SELECT session FROM transcripts WHERE is_outdated AND session IS NOT NULL),
    (SELECT json_group_array(json_patch(details, json_object(
        'summary_id', summary_id, 'opened_by', opened_by, 'started_at', started_at, 'ended_at', ended_at, 'title', title
    ))) FROM tasks WHERE session_id = s.id)
FROM sessions s WHERE editor IS NOT NULL;
DELETE FROM state WHERE substr(key, 1, instr(key, '.') - 1) IN (
    'ticked_off', 'sealed', 'adopted', 'excluded', 'forgotten_in', 'expired_in', 'watched_in', 'inherited_in'
);

INSERT OR IGNORE INTO memory_sources SELECT d.memory_id, source.value FROM derivations d, json_each(d.sources) source
WHERE (SELECT type FROM memories WHERE id = d.memory_id) = 'fix' AND source.value IN (SELECT id FROM memories);

UPDATE memories SET details = json_set(details, '$.form', 'command')
WHERE kind = 'observation' AND details ->> 'form' IS NULL AND details ->> 'command' IS NOT NULL;
DROP INDEX fixes_by_error;
UPDATE memories SET details = json_remove(details, '$.signature') WHERE type = 'fix';
UPDATE memories SET details = json_set(details, '$.items', json(details ->> 'items'))
WHERE kind = 'observation' AND details ->> 'form' = 'todos' AND json_valid(details ->> 'items');
UPDATE memories SET details = iif(
    json_valid(details ->> 'originals'), json_set(details, '$.originals', json(details ->> 'originals')), json_remove(details, '$.originals')
) WHERE kind = 'observation' AND details ->> 'originals' IS NOT NULL;
UPDATE memories SET details = json_remove(
    details, '$.reworded_by_assistant', '$.overrides', '$.edited', '$.passing', '$.failing', '$.delivered', '$.last_request'
) WHERE kind = 'summary' OR coalesce(details ->> 'reworded_by_assistant', details ->> 'overrides') IS NOT NULL;

UPDATE hub_entries SET links = json_array(links -> 1, json((SELECT json_group_array(key) FROM json_each(links -> 2))))
WHERE links IS NOT NULL;
DELETE FROM checkpoints WHERE automatic;
DELETE FROM checkpoint_items WHERE checkpoint_id NOT IN (SELECT id FROM checkpoints);
ALTER TABLE checkpoints DROP COLUMN automatic;
ALTER TABLE conflicts DROP COLUMN dismissed;
ALTER TABLE transcripts DROP COLUMN is_outdated;
DROP INDEX sessions_by_version;
ALTER TABLE sessions DROP COLUMN derived_with;
ALTER TABLE sessions DROP COLUMN summarised_since;
DROP TABLE tasks;
DROP TABLE derivations;
DROP TABLE spent_sources;
DROP TABLE wrong_by_source;
DROP TABLE rule_repeats;
