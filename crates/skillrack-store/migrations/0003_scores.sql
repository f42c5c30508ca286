CREATE TABLE scores (
    id TEXT PRIMARY KEY,
    skill_id TEXT NOT NULL REFERENCES skills ON DELETE CASCADE,
    created_at BIGINT NOT NULL,
    score TEXT NOT NULL
);
CREATE INDEX scores_by_skill ON scores (skill_id, created_at, id);
