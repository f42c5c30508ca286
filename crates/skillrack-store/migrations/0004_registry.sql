-- The projects whose active skills anyone may install.
CREATE TABLE public_projects (
    project_id TEXT PRIMARY KEY REFERENCES projects ON DELETE CASCADE
);
