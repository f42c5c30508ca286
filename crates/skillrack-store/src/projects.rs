use crate::database::Write;
use crate::error::check_label;
use crate::{Error, Store, new_id, now};

/// The project that exists from the start.
pub const DEFAULT_PROJECT: &str = "default";

/// The way to one project's skills, agents, runs and keys. Cloning is cheap.
#[derive(Clone)]
pub struct Project {
    pub(crate) store: Store,
    pub(crate) id: String,
}

/// A project.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProjectRecord {
    /// Its id.
    pub id: String,
    /// Its name, which no other has.
    pub name: String,
    /// When it was made.
    pub created_at: i64,
}

impl Store {
    /// Every project, oldest first.
    pub async fn projects(&self) -> Result<Vec<ProjectRecord>, Error> {
        let rows = sqlx::query_as("SELECT id, name, created_at FROM projects ORDER BY created_at")
            .fetch_all(&self.readers)
            .await?;
        Ok(rows.into_iter().map(|(id, name, created_at)| ProjectRecord { id, name, created_at }).collect())
    }

    /// The project with this name or id.
    pub async fn project_named(&self, name: &str) -> Result<Project, Error> {
        let id = sql!(query_scalar, "SELECT id FROM projects WHERE name = $1 OR id = $1", name)
            .fetch_optional(&self.readers)
            .await?;
        Ok(self.project(id.ok_or(Error::NotFound("project"))?))
    }

    /// Makes an empty project.
    pub async fn create_project(&self, name: &str) -> Result<(Project, ProjectRecord), Error> {
        check_label("A project's name", name, 80)?;
        if name.starts_with("ten_") {
            return Err(Error::Invalid("A project's name may not look like an id".to_owned()));
        }
        let record = ProjectRecord { id: new_id("ten"), name: name.to_owned(), created_at: now() };
        let insert = sql!(
            query,
            "INSERT INTO projects VALUES ($1, $2, 0, $3) ON CONFLICT DO NOTHING",
            &record.id,
            name,
            record.created_at
        );
        if insert.execute(&self.writers).await?.rows_affected() == 0 {
            return Err(Error::Conflict(format!("There is already a project named `{name}`")));
        }
        Ok((self.project(record.id.clone()), record))
    }

    pub(crate) fn project(&self, id: String) -> Project {
        Project { store: self.clone(), id }
    }
}

impl Project {
    /// Its id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Whether anyone may install its active skills, without a key.
    pub async fn is_public(&self) -> Result<bool, Error> {
        let query = sql!(query, "SELECT 1 FROM public_projects WHERE project_id = $1", &self.id);
        Ok(query.fetch_optional(&self.store.readers).await?.is_some())
    }

    /// Lets anyone install its active skills, or stops that.
    pub async fn set_public(&self, is_public: bool) -> Result<(), Error> {
        let text = if is_public {
            "INSERT INTO public_projects VALUES ($1) ON CONFLICT DO NOTHING"
        } else {
            "DELETE FROM public_projects WHERE project_id = $1"
        };
        sql!(query, text, &self.id).execute(&self.store.writers).await?;
        Ok(())
    }

    /// Deletes the project with all that it holds. The default project stays.
    pub async fn delete(&self) -> Result<(), Error> {
        let delete =
            sql!(query, "DELETE FROM projects WHERE id = $1 AND name <> $2", &self.id, DEFAULT_PROJECT);
        if delete.execute(&self.store.writers).await?.rows_affected() == 0 {
            return Err(Error::Conflict("The default project cannot be deleted".to_owned()));
        }
        self.store.catalogs.forget(&self.id);
        Ok(())
    }

    /// Starts a write. Until it ends no other can, on any replica, and after it every replica's cache is outdated.
    pub(crate) async fn begin(&self) -> Result<Write, Error> {
        let mut write = self.store.writers.begin().await?;
        let locked = sql!(query, "UPDATE projects SET changes = changes + 1 WHERE id = $1", &self.id)
            .execute(&mut *write)
            .await?;
        if locked.rows_affected() == 0 { Err(Error::NotFound("project")) } else { Ok(write) }
    }
}
