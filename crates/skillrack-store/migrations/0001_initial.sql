-- Times are microseconds since 1970. `BYTEA` becomes `BLOB` on SQLite.

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    -- Every write adds one, which also locks the project until it commits.
    changes BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE api_keys (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    last_four TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE agents (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL,
    user_id TEXT NOT NULL,
    disabled BIGINT NOT NULL,
    version BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE INDEX agents_by_age ON agents (project_id, created_at, id);

CREATE TABLE agent_versions (
    agent_id TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
    version BIGINT NOT NULL,
    config TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (agent_id, version)
);

CREATE TABLE skills (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    -- An agent's id, or empty for the project's own.
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    archived BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    request_key TEXT NOT NULL,
    request_digest TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    UNIQUE (project_id, name, owner)
);
CREATE INDEX skills_by_age ON skills (project_id, owner, created_at, id);
CREATE INDEX skills_by_request ON skills (project_id, request_key);

CREATE TABLE revisions (
    skill_id TEXT NOT NULL REFERENCES skills ON DELETE CASCADE,
    number BIGINT NOT NULL,
    -- The revision's digest, and its executable bits.
    state TEXT NOT NULL,
    frontmatter TEXT NOT NULL,
    body_bytes BIGINT NOT NULL,
    files TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (skill_id, number)
);

CREATE TABLE blobs (
    project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    digest TEXT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (project_id, digest)
);

-- The blobs that any revision of a skill needs.
CREATE TABLE blob_uses (
    skill_id TEXT NOT NULL REFERENCES skills ON DELETE CASCADE,
    project_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (skill_id, digest)
);
CREATE INDEX blob_uses_by_blob ON blob_uses (project_id, digest);

-- What was last imported under each name. It outlives the skill, so that an import cannot undo a deletion.
CREATE TABLE imports (
    project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL,
    skill_id TEXT NOT NULL,
    state TEXT NOT NULL,
    -- `push` or `start`.
    source TEXT NOT NULL,
    PRIMARY KEY (project_id, name, source)
);

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    agent_id TEXT NOT NULL,
    -- The digest of what a gateway client has seen after this run, and how many messages that is.
    history TEXT NOT NULL,
    history_length BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    summary TEXT NOT NULL,
    messages TEXT NOT NULL
);
CREATE INDEX runs_by_age ON runs (project_id, created_at, id);
CREATE INDEX runs_by_agent ON runs (agent_id, created_at, id);
CREATE INDEX runs_by_history ON runs (history);
