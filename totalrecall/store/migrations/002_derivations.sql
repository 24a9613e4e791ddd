-- The memories that this machine derived from records. One without a row here is never made again.
CREATE TABLE derivations (
    memory_id INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    version INTEGER NOT NULL,  -- of the code that made it
    content_hash TEXT NOT NULL,  -- as it was made, so that anyone else's change shows
    sources TEXT NOT NULL  -- a JSON list of ids, which outlast their records so that a loss shows
);

-- Records from which nothing new is derived: what they gave was forgotten, or was known already.
CREATE TABLE spent_sources (memory_id INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE);

-- The version that last went through the whole session. Null if it was recorded elsewhere.
ALTER TABLE sessions ADD COLUMN derived_with INTEGER;
CREATE INDEX sessions_by_version ON sessions (derived_with, last_event_at);

ALTER TABLE sessions ADD COLUMN is_scripted INTEGER NOT NULL DEFAULT 0;

-- A session's tasks are derived with its summary, and go with it. Each machine derives its own.
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    summary_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    session_id INTEGER NOT NULL REFERENCES sessions,
    opened_by INTEGER NOT NULL,  -- its first record, by which it keeps its id
    started_at INTEGER NOT NULL,
    ended_at INTEGER NOT NULL,
    version INTEGER NOT NULL,
    title TEXT NOT NULL,
    details TEXT NOT NULL,  -- JSON: its quotations, each with the id of its source
    UNIQUE (summary_id, opened_by)
);
CREATE INDEX tasks_by_session ON tasks (session_id, started_at);
CREATE INDEX tasks_by_end ON tasks (ended_at);

-- Which of its memory's passages a vector is of. Schema 1 cut long texts elsewhere, so those are embedded again.
ALTER TABLE embeddings ADD COLUMN place INTEGER;
INSERT OR IGNORE INTO embedding_queue (memory_id, created_at)
SELECT id, created_at FROM memories WHERE length(content) > 700 AND (origin != 'tool' OR type IN ('fix', 'delegation'));

-- Of the text that was embedded, so that none is embedded twice.
ALTER TABLE embeddings ADD COLUMN digest INTEGER;
CREATE INDEX embeddings_by_digest ON embeddings (digest) WHERE digest IS NOT NULL;

-- The rest works out, from the change log, what schema 1 derived here.

-- An imported session is ours if it came from a transcript, whose name holds the start of its id.
UPDATE sessions SET derived_with = 1 WHERE editor IS NOT NULL AND id IN (
    SELECT subject_id FROM changes WHERE subject = 'session' AND action = 'created' AND (
        source = '' OR source = 'import' AND EXISTS (SELECT 1 FROM transcripts WHERE instr(path, substr(gid, 1, 8)))
    )
);

-- A record that retention deleted belonged to one of the sessions that were being written when it was stored.
CREATE TEMP TABLE expired (seq INTEGER PRIMARY KEY);
INSERT INTO expired
SELECT seq FROM changes WHERE action = 'created' AND subject IN ('observation', 'prompt', 'message')
AND gid IN (SELECT gid FROM tombstones WHERE NOT for_good) AND subject_id NOT IN (SELECT id FROM folded);

UPDATE sessions SET derived_with = NULL WHERE EXISTS (SELECT 1 FROM expired) AND id IN (
    SELECT session_id FROM (
        SELECT iif(c.subject = 'session', c.subject_id, m.session_id) AS session_id, min(seq) AS first, max(seq) AS last
        FROM changes c LEFT JOIN memories m ON m.gid = c.gid
        WHERE c.action = 'created' OR c.subject = 'summary' GROUP BY 1
    ) WHERE EXISTS (SELECT 1 FROM expired WHERE seq BETWEEN first AND last)
);
DROP TABLE expired;

INSERT INTO derivations
SELECT m.id, 1, m.content_hash, iif(
    m.kind = 'summary',
    (SELECT json_group_array(id) FROM memories WHERE session_id = s.id AND kind IN ('prompt', 'message', 'observation')
        AND type != 'fix'),
    (SELECT json_group_array(source_id) FROM memory_sources WHERE memory_id = m.id)
)
FROM sessions s JOIN memories m ON m.session_id = s.id
WHERE s.derived_with = 1 AND m.id NOT IN (SELECT subject_id FROM changes WHERE source = 'hub' AND subject != 'session')
AND (
    m.kind = 'summary' AND m.origin = 'assistant'
    OR m.kind = 'knowledge' AND NOT m.confirmed
    OR m.type = 'fix' AND m.origin = 'tool'
    AND m.id NOT IN (SELECT subject_id FROM changes WHERE subject = 'observation' AND action = 'updated')
);

-- Schema 1 kept no note of who had said a rule that was then forgotten, so it may have been anyone.
INSERT INTO spent_sources SELECT id FROM memories WHERE kind IN ('prompt', 'message')
AND EXISTS (SELECT 1 FROM changes WHERE subject = 'knowledge' AND action = 'deleted');

-- Where the editor was opened, for a session that was moved to the repository below in which it worked.
ALTER TABLE sessions ADD COLUMN opened_in TEXT;
CREATE INDEX sessions_by_opening ON sessions (opened_in) WHERE opened_in IS NOT NULL;

-- What a transcript shows of the repository in its session's folder. kind is remote, branch (a digest) or commit.
CREATE TABLE session_clues (
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    kind TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (session_id, kind, value)
) WITHOUT ROWID;

-- Schema 1's release dropped much of each transcript, so they are read again.
ALTER TABLE transcripts ADD COLUMN is_outdated INTEGER NOT NULL DEFAULT 0;
UPDATE transcripts SET is_outdated = 1;

-- The notes that editors keep beside their transcripts, as they were when last read.
CREATE TABLE editor_notes (path TEXT PRIMARY KEY, version TEXT NOT NULL) WITHOUT ROWID;

-- Prompts that say a noticed rule again, in another session or with a request to keep it.
CREATE TABLE rule_repeats (
    rule_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    prompt_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    PRIMARY KEY (rule_id, prompt_id)
) WITHOUT ROWID;
CREATE INDEX rule_repeats_by_prompt ON rule_repeats (prompt_id);

-- Whether what both sides agreed on is an edit that was made here, which git may yet take back.
ALTER TABLE shares ADD COLUMN is_own_edit INTEGER NOT NULL DEFAULT 0;

-- Entries that the user took out of a repository. Only the user shares them again.
CREATE TABLE unshared (gid TEXT PRIMARY KEY) WITHOUT ROWID;

-- The ids by which other machines know a team's file that was written by hand.
CREATE TABLE handwritten (
    gid TEXT PRIMARY KEY,
    project_id INTEGER NOT NULL,
    common_id TEXT NOT NULL,
    named_id TEXT NOT NULL
) WITHOUT ROWID;

-- What became wrong only because its source did, and so comes back when that is restored.
CREATE TABLE wrong_by_source (memory_id INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE);
INSERT OR IGNORE INTO wrong_by_source SELECT made.id FROM memory_sources link
JOIN memories made ON made.id = link.memory_id JOIN memories source ON source.id = link.source_id
WHERE made.state = 'wrong' AND source.state = 'wrong' AND made.updated_at - source.updated_at BETWEEN 0 AND 1000;

-- What was folded into a memory still happened when it did. The facet 'folded' counts it by type, apart from the
-- memories that can be listed. Schema 1 kept no times for it, so that counts at its heir's.
DROP VIEW marks;
CREATE VIEW counted AS
    SELECT *, iif(json_valid(details ->> 'originals'), details ->> 'originals', NULL) AS originals
    FROM memories NOT INDEXED WHERE state = 'current';
CREATE VIEW folded_records AS
    SELECT m.id, session_id, project_id, kind, m.type, details,
           coalesce(originals -> g.key ->> 0, created_at) AS at, coalesce(originals -> g.key ->> 1, 0) AS tokens
    FROM counted m CROSS JOIN json_each(details, '$.folded') g;
CREATE VIEW marks (id, facet, slot, project_id, kind, name, count, tokens, stale) AS
    SELECT m.id, 'type', iif(t.value, (created_at + 86400000) / 900000, -1), project_id, kind, m.type, 1,
           coalesce(originals ->> '$[#-1][1]', tokens), stale
    FROM counted m CROSS JOIN json_each('[0, 1]') t
    UNION ALL
    SELECT m.id, 'folded', iif(t.value, (at + 86400000) / 900000, -1), project_id, kind, m.type, 1, tokens, 0
    FROM folded_records m CROSS JOIN json_each('[0, 1]') t
    UNION ALL
    SELECT m.id, 'file', iif(t.value, (created_at + 86400000) / 900000, -1), project_id, kind, f.value, 1, 0, 0
    FROM memories m NOT INDEXED CROSS JOIN json_each(details, '$.files_modified') f CROSS JOIN json_each('[0, 1]') t
    WHERE state = 'current' AND kind IN ('observation', 'knowledge')
    UNION ALL
    SELECT m.id, 'file', iif(t.value, (at + 86400000) / 900000, -1), project_id, kind, f.value, 1, 0, 0
    FROM folded_records m CROSS JOIN json_each(details, '$.files_modified') f CROSS JOIN json_each('[0, 1]') t
    UNION ALL
    SELECT m.id, 'concept', -1, project_id, kind, c.value, 1 + coalesce(json_array_length(details, '$.folded'), 0), 0, 0
    FROM memories m NOT INDEXED CROSS JOIN json_each(details, '$.concepts') c WHERE state = 'current';
INSERT INTO tallies SELECT facet, slot, project_id, kind, name, sum(count), sum(tokens), 0 FROM marks
WHERE facet = 'folded' AND id <= (SELECT until FROM tallied) GROUP BY 1, 2, 3, 4, 5;
