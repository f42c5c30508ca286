-- Browsers that are signed in, and sign-in links that have not been used yet.
CREATE TABLE sessions (
    hash TEXT PRIMARY KEY,
    -- The key that signed in, or none for a link, which reaches every project.
    key_id TEXT REFERENCES api_keys ON DELETE CASCADE,
    is_link BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

ALTER TABLE runs ADD COLUMN status TEXT NOT NULL DEFAULT '';
-- The start of the user's message, in lower case.
ALTER TABLE runs ADD COLUMN task TEXT NOT NULL DEFAULT '';
-- Filters read the index alone, since a run's row is large.
DROP INDEX runs_by_age;
CREATE INDEX runs_by_age ON runs (project_id, created_at, id, agent_id, status, task);

CREATE TABLE loads (
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    project_id TEXT NOT NULL,
    skill_id TEXT NOT NULL,
    -- Days since 1970, in UTC.
    day BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (run_id, skill_id)
);
CREATE INDEX loads_by_skill ON loads (project_id, skill_id, day, created_at, run_id);
CREATE INDEX loads_by_day ON loads (project_id, day);

-- Totals that outlive the runs.
CREATE TABLE skill_counts (
    skill_id TEXT PRIMARY KEY REFERENCES skills ON DELETE CASCADE,
    project_id TEXT NOT NULL,
    offers BIGINT NOT NULL,
    loads BIGINT NOT NULL
);

CREATE TABLE missed_searches (
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    project_id TEXT NOT NULL,
    query TEXT NOT NULL,
    day BIGINT NOT NULL,
    PRIMARY KEY (run_id, query)
);
CREATE INDEX missed_searches_by_query ON missed_searches (project_id, query, day);
