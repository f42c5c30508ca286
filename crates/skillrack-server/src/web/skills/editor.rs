//! The forms that write a skill and its files.

use askama::Template;
use skillrack_core::format::{Document, File, Finding, Header, SkillName, SkillPath, edit};
use skillrack_store::{Draft, Error, Project, SkillRecord};

use super::save::save_over;
use super::{path_in, text_of};
use crate::http::{ApiError, Ids, Writer};
use crate::web::{Answer, Done, Fields, Page};

#[derive(Template)]
#[template(path = "skills/editor.html")]
struct Editor<'a> {
    /// None for a new one.
    skill: Option<&'a SkillRecord>,
    /// The id and name of the agent that a new one is for.
    owner: Option<(String, String)>,
    name: &'a str,
    description: &'a str,
    instructions: &'a str,
}

impl Editor<'_> {
    fn owner_id(&self) -> &str {
        self.owner.as_ref().map_or("", |(id, _)| id)
    }
}

#[derive(Template)]
#[template(path = "skills/file_editor.html")]
struct FileEditor<'a> {
    skill: &'a SkillRecord,
    /// None for a new one.
    path: Option<&'a SkillPath>,
    text: &'a str,
}

/// The `SKILL.md` that the three fields make, out of an existing one if there is one.
pub(super) fn compose(fields: &Fields, old: Option<(&str, &[u8])>) -> Result<Vec<u8>, Finding> {
    let (name, description, body) =
        (fields.one("name").trim(), fields.one("description").trim(), fields.one("instructions"));
    let Some((old_name, bytes)) = old else {
        let body =
            if body.is_empty() || body.ends_with('\n') { body.to_owned() } else { format!("{body}\n") };
        return Ok(Document { header: Header::new(name, description), body }.to_string().into_bytes());
    };
    let (header, mut bytes) = (Document::parse(bytes, old_name)?.document.header, bytes.to_vec());
    for (key, value) in [("name", name), ("description", description)] {
        if header.text(key).unwrap_or_default().trim() != value {
            bytes = edit::set_text(&bytes, old_name, key, value)?;
        }
    }
    edit::set_body(&bytes, old_name, body)
}

pub(super) async fn composed_over(
    project: &Project,
    skill: &SkillRecord,
    fields: &Fields,
) -> Answer<Result<Vec<u8>, Finding>> {
    let bytes = project.file(&skill.revision, &SkillPath::skill_file()).await?;
    Ok(compose(fields, Some((skill.revision.header.name(), &bytes))))
}

pub(super) async fn new(Writer(caller): Writer, fields: Fields) -> Answer<Page> {
    let owner = match fields.given("agent") {
        Some(id) => Some((id.to_owned(), caller.project.agent(id).await?.config.name)),
        None => None,
    };
    Ok(Page::new("New Skill", &Editor { skill: None, owner, name: "", description: "", instructions: "" }))
}

/// A name that was pushed may break the rule and stay, but none is typed here that does.
fn check_fields(fields: &Fields, old_name: Option<&str>) -> Answer<()> {
    let name = fields.one("name").trim();
    if old_name != Some(name) {
        name.parse::<SkillName>().map_err(ApiError::invalid)?;
    }
    if fields.one("description").trim().is_empty() {
        return Err(ApiError::invalid(
            "A skill needs a description, since that is all a model sees of it at first",
        ));
    }
    Ok(())
}

pub(super) async fn create(Writer(caller): Writer, fields: Fields) -> Answer<Done> {
    check_fields(&fields, None)?;
    let mut draft = Draft::default();
    draft.put(
        SkillPath::skill_file(),
        File { bytes: compose(&fields, None).map_err(Error::Markdown)?, executable: false },
    );
    let skill = caller.project.create_skill(fields.given("agent"), draft, None).await?;
    Ok(Done::to(format!("skills/{}", skill.id)).saying("Created the skill"))
}

pub(super) async fn edit(Writer(caller): Writer, ids: Ids) -> Answer<Page> {
    let skill = caller.project.skill(ids.skill(None), None).await?;
    let (bytes, name) =
        (caller.project.file(&skill.revision, &SkillPath::skill_file()).await?, skill.revision.header.name());
    let Document { header, body } = Document::parse(&bytes, name).map_err(Error::Markdown)?.document;
    let editor = Editor {
        skill: Some(&skill),
        owner: None,
        name,
        description: header.description(),
        instructions: &body,
    };
    Ok(Page::new(&format!("Edit {name}"), &editor))
}

pub(super) async fn save(Writer(caller): Writer, ids: Ids, fields: Fields) -> Answer {
    let (project, expected) = (&caller.project, fields.expected()?);
    let base = project.skill(ids.skill(None), Some(expected)).await?;
    check_fields(&fields, Some(base.revision.header.name()))?;
    let bytes = composed_over(project, &base, &fields).await?.map_err(Error::Markdown)?;
    save_over(project, &base, &SkillPath::skill_file(), bytes).await
}

pub(super) async fn edit_file(Writer(caller): Writer, ids: Ids, fields: Fields) -> Answer<Page> {
    let skill = caller.project.skill(ids.skill(None), None).await?;
    if fields.given("path").is_none() {
        return Ok(Page::new("Add a file", &FileEditor { skill: &skill, path: None, text: "" }));
    }
    let path = path_in(&fields)?;
    let text = text_of(&caller.project, &skill, &path).await?;
    let text = text.ok_or_else(|| ApiError::invalid("Only text of up to 1 MiB can be edited here"))?;
    Ok(Page::new(&format!("Edit {path}"), &FileEditor { skill: &skill, path: Some(&path), text: &text }))
}

pub(super) async fn save_file(Writer(caller): Writer, ids: Ids, fields: Fields) -> Answer {
    let (project, text, is_new) = (&caller.project, fields.one("text"), fields.given("new").is_some());
    // A new file replaces nothing, whoever has saved since.
    let base = project.skill(ids.skill(None), Some(fields.expected()?).filter(|_| !is_new)).await?;
    let path: SkillPath = fields.one("path").trim().parse().map_err(ApiError::invalid)?;
    let bytes = match base.revision.manifest.digest_of(&path) {
        Some(_) if is_new => {
            return Err(Error::Conflict(format!("There is already a file named `{path}`")).into());
        }
        Some(_) => edit::rewritten(&project.file(&base.revision, &path).await?, text),
        None => text.into(),
    };
    save_over(project, &base, &path, bytes).await
}
