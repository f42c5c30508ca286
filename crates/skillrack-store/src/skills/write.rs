//! Creating and changing skills. Every save is a new revision.

use std::collections::HashSet;

use skillrack_core::format::limits::Tally;
use skillrack_core::format::{
    self, Digest, Document, File, FileEntry, Finding, Manifest, Parsed, Rule, SkillPath, Strictness,
};

use super::{Draft, Edit, Revision, SkillRecord, SkillRef, record};
use crate::database::Write;
use crate::error::{check_label, check_version};
use crate::{Error, Project, new_id, now};

/// Makes a request safe to repeat, for as long as the skill that it made exists.
#[derive(Debug, Clone)]
pub struct Idempotency {
    /// The caller's key, with whatever scopes it.
    pub key: String,
    /// A digest of the request.
    pub request: Digest,
}

impl Project {
    /// Makes a skill that belongs to an agent, or else to the project.
    pub async fn create_skill(
        &self,
        agent_id: Option<&str>,
        draft: Draft,
        once: Option<&Idempotency>,
    ) -> Result<SkillRecord, Error> {
        let write = self.begin().await?;
        self.create_once(write, agent_id, draft, once).await
    }

    /// Makes an independent copy with all the files, under another name if one is given.
    pub async fn copy_skill(
        &self,
        source: SkillRef<'_>,
        agent_id: Option<&str>,
        name: Option<&str>,
        once: Option<&Idempotency>,
    ) -> Result<SkillRecord, Error> {
        let mut write = self.begin().await?;
        let revision = self.current(&mut write, source).await?.revision;
        let mut draft = Draft::of(&revision);
        if let Some(name) = name {
            let bytes =
                format::edit::set_text(&self.skill_file(&mut write, &draft).await?, name, "name", name)
                    .map_err(Error::Markdown)?;
            draft.put(SkillPath::skill_file(), File { bytes, executable: false });
        }
        self.create_once(write, agent_id, draft, once).await
    }

    async fn create_once(
        &self,
        mut write: Write,
        agent_id: Option<&str>,
        draft: Draft,
        once: Option<&Idempotency>,
    ) -> Result<SkillRecord, Error> {
        if let Some(once) = once {
            let text =
                "SELECT id, owner, request_digest FROM skills WHERE project_id = $1 AND request_key = $2";
            let earlier: Vec<(String, String, String)> =
                sql!(query_as, text, &self.id, &once.key).fetch_all(&mut *write).await?;
            if earlier.iter().any(|(.., request)| *request != once.request.hex()) {
                return Err(Error::Idempotency);
            }
            if let Some((id, ..)) = earlier.iter().find(|(_, owner, _)| owner == agent_id.unwrap_or_default())
            {
                return self.skill_in(&mut *write, SkillRef { id, agent_id, expected: None }, None).await;
            }
        }
        if let Some(id) = agent_id {
            self.agent_in(&mut *write, id).await?;
            let text = "SELECT COUNT(*) FROM skills WHERE project_id = $1 AND owner = $2";
            let count: i64 = sql!(query_scalar, text, &self.id, id).fetch_one(&mut *write).await?;
            if usize::try_from(count).is_ok_and(|count| count >= self.store.most_skills) {
                return Err(Error::TooManySkills(self.store.most_skills));
            }
        }
        let revision = self.prepare(&mut write, &draft, agent_id.is_some()).await?;
        let skill = self.insert(&mut write, agent_id, revision, draft, once).await?;
        write.commit().await?;
        Ok(skill)
    }

    /// Saves a change on top of the latest revision, so that concurrent edits to different files
    /// both survive. One that changes nothing saves nothing.
    pub async fn edit_skill(&self, skill: SkillRef<'_>, edit: Edit) -> Result<SkillRecord, Error> {
        let mut write = self.begin().await?;
        let current = self.current(&mut write, skill).await?;
        let mut draft = Draft::of(&current.revision);
        match edit {
            Edit::Put(path, bytes, executable) => {
                let executable = executable
                    .unwrap_or_else(|| draft.files.get(&path).is_some_and(|(_, executable)| *executable));
                draft.put(path, File { bytes, executable });
            }
            Edit::Delete(path) if path.is_skill_file() => {
                return Err(Error::Invalid("`SKILL.md` cannot be deleted; delete the skill".to_owned()));
            }
            Edit::Delete(path) => drop(draft.files.remove(&path)),
            Edit::Replace(files) => draft = Draft { fallback_name: draft.fallback_name, ..files },
            Edit::RollBack(number) => {
                draft = Draft::of(&self.skill_in(&mut *write, skill, Some(number)).await?.revision);
            }
        }
        let revision = self.prepare(&mut write, &draft, current.agent_id.is_some()).await?;
        if revision.manifest == current.revision.manifest {
            return Ok(current);
        }
        let skill = self.advance(&mut write, current, revision, draft).await?;
        write.commit().await?;
        Ok(skill)
    }

    /// Hides a skill from agents and pickers, or brings it back.
    pub async fn set_skill_archived(
        &self,
        skill: SkillRef<'_>,
        is_archived: bool,
    ) -> Result<SkillRecord, Error> {
        let mut write = self.begin().await?;
        let skill = SkillRecord { is_archived, updated_at: now(), ..self.current(&mut write, skill).await? };
        let text = "UPDATE skills SET archived = $2, updated_at = $3 WHERE id = $1";
        sql!(query, text, &skill.id, i64::from(is_archived), skill.updated_at).execute(&mut *write).await?;
        self.check_name(&mut write, skill.revision.header.name()).await?;
        write.commit().await?;
        Ok(skill)
    }

    pub(super) async fn current(&self, write: &mut Write, skill: SkillRef<'_>) -> Result<SkillRecord, Error> {
        let current = self.skill_in(&mut **write, skill, None).await?;
        check_version(skill.expected, current.revision.number)?;
        Ok(current)
    }

    async fn skill_file(&self, write: &mut Write, draft: &Draft) -> Result<Vec<u8>, Error> {
        let (digest, _) = draft
            .files
            .get(&SkillPath::skill_file())
            .ok_or_else(|| Error::Invalid("The skill has no `SKILL.md`".to_owned()))?;
        match draft.contents.get(digest) {
            Some(bytes) => Ok(bytes.clone()),
            None => super::blob(&mut **write, &self.id, *digest).await,
        }
    }

    /// Checks a whole draft, and writes nothing.
    pub(super) async fn prepare(
        &self,
        write: &mut Write,
        draft: &Draft,
        is_agents: bool,
    ) -> Result<Revision, Error> {
        if let Some(path) = format::first_clash(draft.files.keys()) {
            return Err(Error::Invalid(format!("`{path}` has the name of another file or folder")));
        }
        let (mut files, mut tally) = (Vec::new(), Tally::default());
        for (path, (digest, executable)) in &draft.files {
            check_label("A path", path.as_str(), 1_024)?;
            let size = if let Some(size) = draft
                .contents
                .get(digest)
                .map(|bytes| bytes.len() as u64)
                .or(draft.stored.get(digest).copied())
            {
                size
            } else {
                let text =
                    "SELECT CAST(length(content) AS BIGINT) FROM blobs WHERE project_id = $1 AND digest = $2";
                let size: Option<i64> =
                    sql!(query_scalar, text, &self.id, digest.hex()).fetch_optional(&mut **write).await?;
                size.ok_or_else(|| {
                    Error::Invalid(format!("The content of `{path}` was not sent, and is not stored"))
                })?
                .unsigned_abs()
            };
            tally.add(size)?;
            files.push((
                FileEntry { path: path.clone(), size, executable: *executable && !path.is_skill_file() },
                *digest,
            ));
        }
        let parsed = Document::parse(&self.skill_file(write, draft).await?, &draft.fallback_name)
            .map_err(Error::Markdown)?;
        check_label("A skill's name", parsed.document.header.name(), 200)?;
        if is_agents {
            check_for_agent(&parsed).map_err(Error::Markdown)?;
        }
        let Document { header, body } = parsed.document;
        Ok(Revision {
            number: 1,
            header,
            body_bytes: body.len(),
            manifest: Manifest { files },
            created_at: now(),
        })
    }

    pub(super) async fn insert(
        &self,
        write: &mut Write,
        agent_id: Option<&str>,
        revision: Revision,
        draft: Draft,
        once: Option<&Idempotency>,
    ) -> Result<SkillRecord, Error> {
        let (id, time, name) = (new_id("skill"), revision.created_at, revision.header.name());
        let (key, request) = once.map(|once| (once.key.as_str(), once.request.hex())).unwrap_or_default();
        let text = "INSERT INTO skills VALUES ($1, $2, $3, $4, 0, 1, $5, $6, $7, $7) ON CONFLICT DO NOTHING";
        if sql!(query, text, &id, &self.id, agent_id.unwrap_or_default(), name, key, request, time)
            .execute(&mut **write)
            .await?
            .rows_affected()
            == 0
        {
            return Err(taken(name));
        }
        let skill = SkillRecord {
            id,
            agent_id: agent_id.map(str::to_owned),
            is_archived: false,
            created_at: time,
            updated_at: time,
            revision,
        };
        self.save(write, skill, draft, HashSet::new()).await
    }

    pub(super) async fn advance(
        &self,
        write: &mut Write,
        current: SkillRecord,
        revision: Revision,
        draft: Draft,
    ) -> Result<SkillRecord, Error> {
        // Names are kept unique by the latest revision, so a pinned one must not differ from it.
        if revision.header.name() != current.revision.header.name() {
            self.refuse_if_pinned(write, &current.id, None).await?;
        }
        let revision = Revision { number: current.revision.number + 1, ..revision };
        let text = "UPDATE skills SET name = $2, revision = $3, updated_at = $4 WHERE id = $1 AND NOT EXISTS \
                    (SELECT 1 FROM skills other WHERE other.project_id = $5 AND other.name = $2 AND other.owner = skills.owner AND other.id <> $1)";
        let update = sql!(
            query,
            text,
            &current.id,
            revision.header.name(),
            i64::from(revision.number),
            revision.created_at,
            &self.id
        );
        if update.execute(&mut **write).await?.rows_affected() == 0 {
            return Err(taken(revision.header.name()));
        }
        let used = current.revision.manifest.files.iter().map(|(_, digest)| *digest).collect();
        self.save(write, SkillRecord { updated_at: revision.created_at, revision, ..current }, draft, used)
            .await
    }

    /// `used` holds the digests that the skill is known to use already.
    async fn save(
        &self,
        write: &mut Write,
        skill: SkillRecord,
        mut draft: Draft,
        mut used: HashSet<Digest>,
    ) -> Result<SkillRecord, Error> {
        let revision = &skill.revision;
        for (_, digest) in revision.manifest.files.iter().filter(|(_, digest)| used.insert(*digest)) {
            if let Some(bytes) = draft.contents.remove(digest) {
                sql!(
                    query,
                    "INSERT INTO blobs VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
                    &self.id,
                    digest.hex(),
                    bytes
                )
                .execute(&mut **write)
                .await?;
            }
            sql!(
                query,
                "INSERT INTO blob_uses VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
                &skill.id,
                &self.id,
                digest.hex()
            )
            .execute(&mut **write)
            .await?;
        }
        let (text, state) = (
            "INSERT INTO revisions VALUES ($1, $2, $3, $4, $5, $6, $7)",
            revision.manifest.state().to_string(),
        );
        let (number, body_bytes) =
            (i64::from(revision.number), i64::try_from(revision.body_bytes).unwrap_or(i64::MAX));
        sql!(
            query,
            text,
            &skill.id,
            number,
            state,
            revision.stored_frontmatter(),
            body_bytes,
            revision.stored_files()?,
            revision.created_at
        )
        .execute(&mut **write)
        .await?;
        self.check_name(write, revision.header.name()).await?;
        Ok(skill)
    }

    /// Fails if, after this write, an agent would see both its own skill and a project skill of this name.
    pub(crate) async fn check_name(&self, write: &mut Write, name: &str) -> Result<(), Error> {
        let text = select_skills!(
            "s.name = $2 AND s.archived = 0 AND r.number = s.revision AND EXISTS (SELECT 1 FROM skills other ",
            "WHERE other.project_id = $1 AND other.name = $2 AND (other.owner = '') <> (s.owner = ''))"
        );
        let rows = sql!(query_as, text, &self.id, name).fetch_all(&mut **write).await?;
        let namesakes = rows.into_iter().map(record).collect::<Result<Vec<_>, _>>()?;
        let Some(shared) = namesakes.iter().find(|skill| skill.agent_id.is_none()) else { return Ok(()) };
        for agent_id in namesakes.iter().filter_map(|skill| skill.agent_id.as_deref()) {
            let config = self.agent_in(&mut **write, agent_id).await?.config;
            if config.selection.selects(&shared.id, &shared.revision.header) {
                return Err(Error::NameTaken(format!(
                    "The agent `{}` would see two skills named `{name}`: its own, and the project's",
                    config.name
                )));
            }
        }
        Ok(())
    }
}

fn taken(name: &str) -> Error {
    Error::NameTaken(format!("There is already a skill named `{name}`, which may be archived"))
}

/// Clients of an agent's own skills refuse a response that breaks these rules.
fn check_for_agent(parsed: &Parsed) -> Result<(), Finding> {
    let name = parsed.document.header.name();
    if !name.is_ascii() || ["anthropic", "claude"].contains(&name) {
        return Err(Finding::new(
            Rule::InvalidName,
            parsed.line_of("name"),
            "The name must be ASCII, and not `anthropic` or `claude`",
        ));
    }
    let is_binding =
        |finding: &Finding| matches!(finding.rule, Rule::MissingName | Rule::InvalidName | Rule::Length);
    format::check(parsed, None, Strictness::Extensions).into_iter().find(is_binding).map_or(Ok(()), Err)
}
