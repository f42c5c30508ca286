//! Skills and their revisions: the records, and reading them.

/// Selects [`Row`]s of the project `$1`.
macro_rules! select_skills {
    ($($rest:literal),+) => {
        concat!(
            "SELECT s.id, s.owner, s.archived, s.created_at, s.updated_at, r.number, r.frontmatter, r.body_bytes, r.files, r.created_at ",
            "FROM skills s JOIN revisions r ON r.skill_id = s.id WHERE s.project_id = $1 AND ", $($rest),+
        )
    };
}
pub(crate) use select_skills;

mod draft;
mod import;
mod lookup;
mod remove;
mod source;
mod write;

pub use draft::{Draft, Edit};
pub use import::{ImportOutcome, Importer};
pub use remove::Purged;
use skillrack_core::format::{Bundle, Digest, Document, File, FileEntry, Header, Manifest, SkillPath};
use sqlx::AnyExecutor;
pub use write::Idempotency;

use crate::database::containing;
use crate::stamps::small;
use crate::{Error, Page, PageRequest, Project};

/// A skill, at one of its revisions.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SkillRecord {
    /// Its id.
    pub id: String,
    /// The agent that it belongs to, unless it is the project's.
    pub agent_id: Option<String>,
    /// Whether it is hidden from agents.
    pub is_archived: bool,
    /// When it was made.
    pub created_at: i64,
    /// When it last changed.
    pub updated_at: i64,
    /// The revision.
    pub revision: Revision,
}

/// One immutable save of a skill.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Revision {
    /// Counts the skill's saves, from 1.
    pub number: u32,
    /// Its frontmatter.
    pub header: Header,
    /// The length of its instructions.
    pub body_bytes: usize,
    /// Its files.
    pub manifest: Manifest,
    /// When it was saved.
    pub created_at: i64,
}

/// Names a skill.
#[derive(Debug, Clone, Copy)]
pub struct SkillRef<'a> {
    /// Its id.
    pub id: &'a str,
    /// The agent that it must belong to, if any.
    pub agent_id: Option<&'a str>,
    /// For a write, the revision that must be the current one.
    pub expected: Option<u32>,
}

/// Which skills to list.
#[derive(Debug, Clone, Copy, Default)]
pub struct SkillFilter<'a> {
    /// An agent's own, instead of the project's.
    pub agent_id: Option<&'a str>,
    /// The archived ones, instead of the others.
    pub archived: bool,
    /// Only those whose frontmatter has this.
    pub text: &'a str,
}

pub(crate) type Row = (String, String, i64, i64, i64, i64, String, i64, String, i64);
/// How `revisions.files` holds one file.
type StoredFile = (String, Digest, u64, bool);

pub(crate) fn record(
    (id, owner, archived, created_at, updated_at, number, frontmatter, body_bytes, files, saved_at): Row,
) -> Result<SkillRecord, Error> {
    let damaged = |cause: &dyn std::fmt::Display| Error::Damaged(format!("{id}: {cause}"));
    let file = |(path, digest, size, executable): StoredFile| {
        Ok((FileEntry { path: path.parse().map_err(|error| damaged(&error))?, size, executable }, digest))
    };
    let revision = Revision {
        number: small(number),
        header: Header::from_stored(&frontmatter).map_err(|error| damaged(&error))?,
        body_bytes: small(body_bytes) as usize,
        manifest: Manifest {
            files: serde_json::from_str::<Vec<_>>(&files)?
                .into_iter()
                .map(file)
                .collect::<Result<_, Error>>()?,
        },
        created_at: saved_at,
    };
    Ok(SkillRecord {
        id,
        agent_id: Some(owner).filter(|owner| !owner.is_empty()),
        is_archived: archived != 0,
        created_at,
        updated_at,
        revision,
    })
}

impl Revision {
    fn stored_frontmatter(&self) -> String {
        Document { header: self.header.clone(), body: String::new() }.to_string()
    }

    fn stored_files(&self) -> Result<String, Error> {
        let file = |(file, digest): &(FileEntry, Digest)| {
            (file.path.to_string(), *digest, file.size, file.executable)
        };
        Ok(serde_json::to_string(&self.manifest.files.iter().map(file).collect::<Vec<StoredFile>>())?)
    }
}

impl Project {
    /// A skill at one revision, or at its latest.
    pub async fn skill(&self, skill: SkillRef<'_>, revision: Option<u32>) -> Result<SkillRecord, Error> {
        self.skill_in(&self.store.readers, skill, revision).await
    }

    async fn skill_in(
        &self,
        database: impl AnyExecutor<'_>,
        skill: SkillRef<'_>,
        revision: Option<u32>,
    ) -> Result<SkillRecord, Error> {
        let text = select_skills!("s.id = $2 AND r.number = CASE WHEN $3 = -1 THEN s.revision ELSE $3 END");
        let row: Option<Row> = sql!(query_as, text, &self.id, skill.id, revision.map_or(-1, i64::from))
            .fetch_optional(database)
            .await?;
        let missing = Error::NotFound(if revision.is_some() { "revision" } else { "skill" });
        record(row.filter(|row| skill.agent_id.is_none_or(|agent| agent == row.1)).ok_or(missing)?)
    }

    /// The id of the skill with this name: that agent's own, or else the project's, or else any agent's.
    pub async fn skill_id(&self, name: &str, agent_id: &str) -> Result<Option<String>, Error> {
        let text = "SELECT id FROM skills WHERE project_id = $1 AND name = $2 ORDER BY owner = $3 DESC, owner LIMIT 1";
        Ok(sql!(query_scalar, text, &self.id, name, agent_id).fetch_optional(&self.store.readers).await?)
    }

    /// The skills that pass a filter.
    pub async fn skills(
        &self,
        SkillFilter { agent_id, archived, text: words }: SkillFilter<'_>,
        page: &PageRequest,
    ) -> Result<Page<SkillRecord>, Error> {
        if let Some(id) = agent_id {
            self.agent(id).await?;
        }
        let text = select_skills!(
            "r.number = s.revision AND s.owner = $2 AND s.archived = $3 AND (s.created_at, s.id) < ($4, $5) ",
            "AND ($7 = '%%' OR lower(r.frontmatter) LIKE $7 ESCAPE '!') ORDER BY s.created_at DESC, s.id DESC LIMIT $6"
        );
        let (time, id) = page.before()?;
        let query = sql!(
            query_as,
            text,
            &self.id,
            agent_id.unwrap_or_default(),
            i64::from(archived),
            time,
            id,
            page.rows(),
            containing(words)
        );
        page.finish(query.fetch_all(&self.store.readers).await?.into_iter().map(record), |skill| {
            (skill.created_at, &skill.id)
        })
    }

    /// A skill at each of its revisions.
    pub async fn revisions(
        &self,
        skill: SkillRef<'_>,
        page: &PageRequest,
    ) -> Result<Page<SkillRecord>, Error> {
        self.skill(skill, None).await?;
        let text = select_skills!("s.id = $2 AND r.number < $3 ORDER BY r.number DESC LIMIT $4");
        let query = sql!(query_as, text, &self.id, skill.id, page.before()?.0, page.rows());
        page.finish(query.fetch_all(&self.store.readers).await?.into_iter().map(record), |skill| {
            (skill.revision.number.into(), "")
        })
    }

    /// The bytes of one file.
    pub async fn file(&self, revision: &Revision, path: &SkillPath) -> Result<Vec<u8>, Error> {
        blob(&self.store.readers, &self.id, revision.manifest.digest_of(path).ok_or(Error::NotFound("file"))?)
            .await
    }

    /// The bytes of every file.
    pub async fn bundle(&self, revision: &Revision) -> Result<Bundle, Error> {
        let mut bundle = Bundle::default();
        for (file, digest) in &revision.manifest.files {
            bundle.files.insert(
                file.path.clone(),
                File {
                    bytes: blob(&self.store.readers, &self.id, *digest).await?,
                    executable: file.executable,
                },
            );
        }
        Ok(bundle)
    }
}

pub(crate) async fn blob(
    database: impl AnyExecutor<'_>,
    project: &str,
    digest: Digest,
) -> Result<Vec<u8>, Error> {
    let query = sql!(
        query_scalar,
        "SELECT content FROM blobs WHERE project_id = $1 AND digest = $2",
        project,
        digest.hex()
    );
    query.fetch_optional(database).await?.ok_or(Error::NotFound("file"))
}
