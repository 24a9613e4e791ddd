-- Times are UTC milliseconds. AUTOINCREMENT keeps ids from being used twice.

CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    gid TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    display_name TEXT,
    root TEXT,
    size INTEGER NOT NULL DEFAULT 0
);
INSERT INTO projects (id, gid, name) VALUES (0, 'global', '(global)');

-- kind is remote, git, path, name, or the gid that it has elsewhere. Only a name may belong to several projects.
CREATE TABLE project_aliases (
    kind TEXT NOT NULL,
    value TEXT NOT NULL,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    PRIMARY KEY (kind, value, project_id)
) WITHOUT ROWID;

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    project_id INTEGER NOT NULL REFERENCES projects,
    editor TEXT,
    root TEXT,
    branch TEXT,
    started_at INTEGER NOT NULL,
    last_event_at INTEGER NOT NULL,
    completed_at INTEGER,
    summarised_since INTEGER NOT NULL DEFAULT 0,  -- moves on when its summary is forgotten
    prompts INTEGER NOT NULL DEFAULT 0,
    size INTEGER NOT NULL DEFAULT 0,
    injected INTEGER NOT NULL DEFAULT 0  -- bytes
);
CREATE INDEX sessions_by_project ON sessions (project_id, last_event_at);
CREATE INDEX sessions_by_time ON sessions (last_event_at);

CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    gid TEXT NOT NULL UNIQUE,
    project_id INTEGER NOT NULL REFERENCES projects,
    session_id INTEGER REFERENCES sessions,
    kind TEXT NOT NULL,
    type TEXT NOT NULL,
    origin TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'current',
    confirmed INTEGER NOT NULL,
    replaced_by INTEGER REFERENCES memories ON DELETE SET NULL,
    branch TEXT,
    prompt_number INTEGER NOT NULL,
    message_index INTEGER,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    as_of INTEGER NOT NULL,  -- created_at, except for a summary, which moves on with its session
    use_count INTEGER NOT NULL DEFAULT 0,
    last_used_at INTEGER,
    stale INTEGER NOT NULL DEFAULT 0,
    announces_change INTEGER NOT NULL,  -- its text says that an earlier decision no longer holds
    tokens INTEGER NOT NULL,
    content_hash TEXT NOT NULL,
    title TEXT NOT NULL,
    content TEXT NOT NULL,
    details TEXT NOT NULL  -- JSON: concepts, files, and the fields that only some kinds have
);
CREATE INDEX memories_by_time ON memories (created_at);
CREATE INDEX memories_by_project ON memories (project_id, created_at);
CREATE INDEX memories_by_kind ON memories (project_id, kind, created_at);
CREATE INDEX memories_by_type ON memories (project_id, type, created_at);
CREATE INDEX memories_by_session ON memories (session_id, created_at) WHERE session_id IS NOT NULL;
CREATE INDEX memories_saved ON memories (project_id, kind, created_at) WHERE origin != 'tool';
CREATE INDEX summaries_by_activity ON memories (project_id, as_of) WHERE kind = 'summary';
CREATE INDEX memories_by_turn ON memories (session_id, message_index) WHERE message_index IS NOT NULL;
CREATE INDEX memories_of_change ON memories (session_id, message_index) WHERE announces_change;
CREATE INDEX fixes_by_error ON memories (json_extract(details, '$.signature')) WHERE type = 'fix';
CREATE INDEX failed_commands ON memories (session_id, created_at)
    WHERE type = 'command' AND json_extract(details, '$.outcome') = 'failed';
CREATE INDEX memories_pinned ON memories (project_id) WHERE kind IN ('knowledge', 'context') AND details ->> 'pinned';
CREATE INDEX memories_retired ON memories (project_id, kind) WHERE state != 'current';
CREATE INDEX memories_by_content ON memories (content_hash);
CREATE INDEX memories_by_successor ON memories (replaced_by) WHERE replaced_by IS NOT NULL;
-- Lets a search filter its matches without reading the wide rows.
CREATE INDEX memories_for_search ON memories (id, project_id, session_id, state, kind, type, created_at, tokens);

-- A new memory is counted by `Memories.add`: a trigger would make SQLite journal every page that an insert touches.
CREATE TRIGGER memory_moved AFTER UPDATE OF project_id ON memories WHEN new.project_id != old.project_id BEGIN
    UPDATE projects SET size = size - 1 WHERE id = old.project_id;
    UPDATE projects SET size = size + 1 WHERE id = new.project_id;
END;
CREATE TRIGGER memory_uncounted AFTER DELETE ON memories BEGIN
    UPDATE projects SET size = size - 1 WHERE id = old.project_id;
    UPDATE sessions SET size = size - 1 WHERE id = old.session_id;
END;

-- Running counts of the current memories, so that figures cost the same in a store of any size.
-- slot is a quarter of an hour, as every time zone's day begins on one, or -1 for all time.
CREATE TABLE tallies (
    facet TEXT NOT NULL,  -- type, file or concept
    slot INTEGER NOT NULL,
    project_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    count INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    stale INTEGER NOT NULL,
    PRIMARY KEY (facet, slot, project_id, kind, name)
) WITHOUT ROWID;
CREATE INDEX tallies_emptied ON tallies (count) WHERE count = 0;

-- Memories up to this id are in `tallies`. The few after it are counted when they are asked for.
CREATE TABLE tallied (until INTEGER NOT NULL);
INSERT INTO tallied VALUES (0);

-- What each memory adds to `tallies`. One that others were folded into counts for them too.
-- It is read by id. Left to choose, SQLite would walk a whole project's index instead.
CREATE VIEW marks (id, facet, slot, project_id, kind, name, count, tokens, stale) AS
    SELECT m.id, 'type', iif(t.value, (created_at + 86400000) / 900000, -1), project_id, kind, m.type, 1, tokens, stale
    FROM memories m NOT INDEXED CROSS JOIN json_each('[0, 1]') t WHERE state = 'current'
    UNION ALL
    SELECT m.id, 'file', iif(t.value, (created_at + 86400000) / 900000, -1), project_id, kind, f.value,
           1 + coalesce(json_array_length(details, '$.folded'), 0), 0, 0
    FROM memories m NOT INDEXED CROSS JOIN json_each(details, '$.files_modified') f CROSS JOIN json_each('[0, 1]') t
    WHERE state = 'current' AND kind IN ('observation', 'knowledge')
    UNION ALL
    SELECT m.id, 'concept', -1, project_id, kind, c.value, 1 + coalesce(json_array_length(details, '$.folded'), 0), 0, 0
    FROM memories m NOT INDEXED CROSS JOIN json_each(details, '$.concepts') c WHERE state = 'current';

-- Inserting (id, 1) adds a memory to `tallies`, and (id, -1) takes it out.
CREATE VIEW retally (id, sign) AS SELECT NULL, NULL;
CREATE TRIGGER retallying INSTEAD OF INSERT ON retally WHEN new.id <= (SELECT until FROM tallied) BEGIN
    INSERT INTO tallies
    SELECT facet, slot, project_id, kind, name, new.sign * count, new.sign * tokens, new.sign * stale
    FROM marks WHERE id = new.id
    ON CONFLICT DO UPDATE SET count = count + excluded.count, tokens = tokens + excluded.tokens, stale = stale + excluded.stale;
    DELETE FROM tallies WHERE count = 0;  -- a forgotten name must not stay
END;
CREATE TRIGGER tally_before_change BEFORE UPDATE OF project_id, type, state, stale, tokens, details ON memories BEGIN
    INSERT INTO retally VALUES (old.id, -1);
END;
CREATE TRIGGER tally_after_change AFTER UPDATE OF project_id, type, state, stale, tokens, details ON memories BEGIN
    INSERT INTO retally VALUES (new.id, 1);
END;
CREATE TRIGGER tally_before_deletion BEFORE DELETE ON memories BEGIN
    INSERT INTO retally VALUES (old.id, -1);
END;

-- digest is the file's content when the memory was true, where that is known.
CREATE TABLE memory_files (
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    path TEXT NOT NULL,
    modified INTEGER NOT NULL,
    digest TEXT,
    PRIMARY KEY (memory_id, path)
) WITHOUT ROWID;
CREATE INDEX memory_files_by_path ON memory_files (path);

-- A memory that quotes others is forgotten with them.
CREATE TABLE memory_sources (
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    source_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    PRIMARY KEY (memory_id, source_id)
) WITHOUT ROWID;
CREATE INDEX memory_sources_by_source ON memory_sources (source_id);

-- Where the ids that consolidation removed lead.
CREATE TABLE folded (id INTEGER PRIMARY KEY, heir_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE);
CREATE INDEX folded_by_heir ON folded (heir_id);

CREATE TABLE conflicts (
    older_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    newer_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    dismissed INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (older_id, newer_id)
) WITHOUT ROWID;
CREATE INDEX conflicts_by_newer ON conflicts (newer_id);

CREATE VIRTUAL TABLE memory_words USING fts5 (
    title, body, labels,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);
INSERT INTO memory_words (memory_words, rank) VALUES ('secure-delete', 1);

CREATE TABLE embedding_queue (
    memory_id INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    created_at INTEGER NOT NULL,  -- the memory's, as the newest go first
    failures INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX embedding_queue_by_time ON embedding_queue (created_at);

-- One float32 vector per passage. The sqlite-vec index over them is made on first use.
CREATE TABLE embeddings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    model TEXT NOT NULL,
    vector BLOB NOT NULL
);
CREATE INDEX embeddings_by_memory ON embeddings (memory_id);

CREATE TABLE checkpoints (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id INTEGER NOT NULL REFERENCES sessions,
    automatic INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    task TEXT NOT NULL,
    progress TEXT,
    next_steps TEXT,
    open_questions TEXT,
    relevant_files TEXT NOT NULL
);
CREATE INDEX checkpoints_by_session ON checkpoints (session_id);
CREATE INDEX checkpoints_by_time ON checkpoints (created_at);

CREATE TABLE checkpoint_items (
    checkpoint_id INTEGER NOT NULL REFERENCES checkpoints ON DELETE CASCADE,
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    type TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX checkpoint_items_by_checkpoint ON checkpoint_items (checkpoint_id);
CREATE INDEX checkpoint_items_by_memory ON checkpoint_items (memory_id);

-- What assistants were told, by id.
CREATE TABLE injections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id INTEGER NOT NULL REFERENCES sessions,
    agent TEXT NOT NULL,
    trigger TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    compacted INTEGER NOT NULL DEFAULT 0  -- the assistant has lost it since
);
CREATE INDEX injections_by_session ON injections (session_id);
CREATE INDEX injections_by_time ON injections (created_at);

CREATE TABLE injection_items (
    injection_id INTEGER NOT NULL REFERENCES injections ON DELETE CASCADE,
    memory_id INTEGER NOT NULL,
    score REAL
);
CREATE INDEX injection_items_by_injection ON injection_items (injection_id);

-- Holds no content. subject is a memory's kind, 'session', 'checkpoint' or 'store'.
CREATE TABLE changes (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    subject TEXT NOT NULL,
    action TEXT NOT NULL,
    subject_id INTEGER NOT NULL,
    gid TEXT NOT NULL,
    source TEXT NOT NULL  -- empty for what happened here and now; otherwise 'import', 'hub' or 'derived'
);

-- A captured memory's gid is a hash of its source key, so the gid stands for both.
-- The second key of something said, by which a fork's copy of it is known, is here too.
-- for_good marks what was forgotten, as against expired or consolidated. Only that travels to a hub.
CREATE TABLE tombstones (gid TEXT PRIMARY KEY, for_good INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;

-- Spool files that are stored, but may not be deleted yet.
CREATE TABLE drained (name TEXT PRIMARY KEY) WITHOUT ROWID;

-- version is a file's size and time when it was last read to its end.
CREATE TABLE transcripts (
    path TEXT PRIMARY KEY,
    version TEXT NOT NULL DEFAULT '',
    due_at INTEGER,  -- when to look for what a live session's hooks missed
    session TEXT
) WITHOUT ROWID;
CREATE INDEX transcripts_due ON transcripts (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE github_links (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    memory_id INTEGER REFERENCES memories ON DELETE CASCADE,
    session TEXT,
    repo TEXT NOT NULL COLLATE NOCASE,
    issue_number INTEGER,
    pr_number INTEGER,
    event_type TEXT NOT NULL,
    action TEXT,
    title TEXT,
    url TEXT,
    author TEXT,
    created_at INTEGER NOT NULL
);
CREATE INDEX github_links_by_memory ON github_links (memory_id);
CREATE INDEX github_links_by_repo ON github_links (repo, created_at);
CREATE INDEX github_links_by_session ON github_links (session);

CREATE TABLE versions (
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    version TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    changes TEXT NOT NULL,
    author TEXT,
    content TEXT NOT NULL
);
CREATE INDEX versions_by_memory ON versions (memory_id);

CREATE TABLE repositories (
    name TEXT PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects,
    location TEXT NOT NULL,
    is_folder INTEGER NOT NULL,
    enabled INTEGER NOT NULL
) WITHOUT ROWID;

-- By gid, so that a share outlives its memory until the deletion has travelled.
CREATE TABLE shares (
    gid TEXT PRIMARY KEY,
    repository TEXT NOT NULL REFERENCES repositories ON DELETE CASCADE,
    incoming INTEGER NOT NULL,
    agreed TEXT,
    theirs TEXT,
    withdrawn INTEGER NOT NULL
) WITHOUT ROWID;

-- The projects that sync with the hub. All that sync knows is in this file, so a copy of it is never out of step.
CREATE TABLE hub_shares (
    hub_project INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL UNIQUE REFERENCES projects ON DELETE CASCADE,
    knowledge_only INTEGER NOT NULL,
    pulled INTEGER NOT NULL DEFAULT 0,  -- the hub's sequence number that has been read up to
    scanned INTEGER,  -- of `changes`, into hub_pending; null until everything has been queued once
    head INTEGER NOT NULL DEFAULT 0,  -- with mark, the hub's latest batch when it was last seen
    mark TEXT,
    in_flight TEXT NOT NULL DEFAULT ''  -- the edits of the last push, whose answer may have been lost
);

-- Each entry as it was when this machine and the hub last agreed. It holds digests, never text.
CREATE TABLE hub_entries (
    hub_project INTEGER NOT NULL,  -- it outlives its share, for the day when the project is shared again
    key TEXT NOT NULL,
    seq INTEGER NOT NULL,
    edits TEXT NOT NULL,
    text TEXT NOT NULL,
    standing TEXT NOT NULL,
    links TEXT,  -- to memories that have not arrived yet
    PRIMARY KEY (hub_project, key)
) WITHOUT ROWID;
CREATE INDEX hub_entries_unlinked ON hub_entries (hub_project) WHERE links IS NOT NULL;

CREATE TABLE hub_pending (
    hub_project INTEGER NOT NULL REFERENCES hub_shares ON DELETE CASCADE,
    key TEXT NOT NULL,
    place INTEGER NOT NULL,  -- so that entries arrive in the order in which they were made
    PRIMARY KEY (hub_project, key)
) WITHOUT ROWID;
CREATE INDEX hub_pending_in_order ON hub_pending (hub_project, place);

-- What plugins send. The text is put together when it is sent, so what has been forgotten by then is not.
CREATE TABLE deliveries (
    plugin TEXT NOT NULL,
    session TEXT NOT NULL,
    target TEXT NOT NULL,
    due_at INTEGER,  -- null once it is sent or given up
    attempts INTEGER NOT NULL DEFAULT 0,
    remote_id INTEGER,
    PRIMARY KEY (plugin, session, target)
) WITHOUT ROWID;
CREATE INDEX deliveries_due ON deliveries (plugin, due_at) WHERE due_at IS NOT NULL;

CREATE TABLE notices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL UNIQUE,
    body TEXT NOT NULL,
    page TEXT NOT NULL
);

CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
