use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};
use serde_json::json;
use skillrack_core::disk::write_bundle;
use skillrack_format::{Bundle, Document, File, Header, Level, SkillName, SkillPath, Strictness, edit};

use crate::cli::SkillArgs;
use crate::context::Context;
use crate::failure::Misuse;
use crate::{question, terminal};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Its name, or a path that ends in it
    name: Option<PathBuf>,
    /// What it does, and when to use it
    #[arg(long, short, value_name = "TEXT")]
    description: Option<String>,
    /// Clone this skill, by name or path, with its files and evals
    #[arg(long, value_name = "SKILL")]
    from: Option<String>,
    #[command(flatten)]
    skills: SkillArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let folder = match args.name {
        Some(folder) => folder,
        None => question::line("Name: ")?.ok_or_else(|| Misuse::new("The skill needs a name"))?.into(),
    };
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name.parse::<SkillName>().map_err(|error| {
        Misuse::new(format!("`{name}` cannot be a skill's name")).with_hint(error.to_string())
    })?;
    let taken = || format!("`{}` already exists", folder.display());
    ensure!(folder.symlink_metadata().is_err(), taken());

    let source = args.from.map(|source| Context::load()?.skill_called(&source, &args.skills)).transpose()?;
    let bundle = match &source {
        Some(source) => {
            cloned(futures::executor::block_on(source.bundle())?, &name, args.description.as_deref())?
        }
        None => fresh(&name, args.description)?,
    };
    // The folder appears whole, or not at all.
    let parent = folder.parent().filter(|parent| *parent != "").unwrap_or(Path::new("."));
    fs_err::create_dir_all(parent)?;
    let draft = tempfile::Builder::new().prefix(".new-").tempdir_in(parent)?;
    let made = draft.path().join(&*name);
    write_bundle(&made, &bundle)?;
    match source
        .as_ref()
        .and_then(|source| source.source().folder())
        .map(|source| source.join("evals"))
        .filter(|evals| evals.is_dir())
    {
        Some(evals) => copy_evals(
            &evals,
            &made.join("evals"),
            source.as_ref().map_or("", |source| source.name()),
            &name,
        )?,
        None => write_evals(&made.join("evals"), &name)?,
    }
    // This fails if a folder with anything in it has appeared meanwhile.
    std::fs::rename(&made, &folder).with_context(taken)?;
    terminal::print_block(&folder.join("SKILL.md").display().to_string())?;
    let first = if source.is_some() {
        "Change its description, or the two compete"
    } else {
        "Write its instructions and `evals/`"
    };
    terminal::hint(format!(
        "{first}, then run `skillrack check {0}` and `skillrack eval {0}`",
        folder.display()
    ));
    Ok(())
}

fn fresh(name: &str, description: Option<String>) -> anyhow::Result<Bundle> {
    let subject = name.replace('-', " ");
    let description = match description {
        Some(description) => description,
        None => match question::line("What does it do? ")? {
            Some(what) => {
                let when = question::line("Use it when… ")?
                    .map(|when| format!(" Use when {}.", after_when(&when).trim_end_matches('.')));
                format!("{}.{}", what.trim_end_matches('.'), when.unwrap_or_default())
            }
            None => format!("Helps with {subject}. Use when the user asks about {subject}."),
        },
    };
    let body = format!(
        "\n# {subject}\n\nSay what a good result looks like, and why.\n\n## Steps\n\n1. List what to do, leaving out what a capable model would do anyway.\n\
         2. Move what only some tasks need into a file under `references/`, and link to it from here.\n"
    );
    let bytes = Document { header: Header::new(name, description.trim()), body }.to_string().into_bytes();
    let findings = Document::parse(&bytes, name).map_or_else(
        |finding| vec![finding],
        |parsed| skillrack_format::check(&parsed, None, Strictness::Standard),
    );
    match findings.into_iter().find(|finding| finding.level == Level::Error) {
        Some(finding) => Err(Misuse::new(finding).into()),
        None => Ok(Bundle { files: [(SkillPath::skill_file(), File { bytes, executable: false })].into() }),
    }
}

/// People repeat the question's own words.
fn after_when(answer: &str) -> &str {
    let rest = |start: &str| {
        answer
            .split_at_checked(start.len())
            .filter(|(given, _)| given.eq_ignore_ascii_case(start))
            .map(|(_, rest)| rest)
    };
    ["use it when ", "use when ", "when "].into_iter().find_map(rest).unwrap_or(answer)
}

fn cloned(mut bundle: Bundle, name: &str, description: Option<&str>) -> anyhow::Result<Bundle> {
    let file = bundle.files.entry(SkillPath::skill_file()).or_default();
    for (key, value) in [("name", Some(name)), ("description", description)] {
        if let Some(value) = value {
            file.bytes = edit::set_text(&file.bytes, name, key, value)?;
        }
    }
    Ok(bundle)
}

fn write_evals(folder: &Path, name: &str) -> std::io::Result<()> {
    let subject = name.replace('-', " ");
    let task = json!({
        "id": 1, "prompt": format!("Help me with {subject}."), "expected_output": "Describe a good answer here.", "files": [],
        "assertions": [format!("The answer is about {subject}")],
    });
    let queries = json!([
        { "query": format!("I need help with {subject}"), "should_trigger": true },
        { "query": "How tall is Mount Kenya?", "should_trigger": false },
    ]);
    fs_err::create_dir_all(folder)?;
    fs_err::write(
        folder.join("evals.json"),
        format!("{:#}\n", json!({ "skill_name": name, "evals": [task] })),
    )?;
    fs_err::write(folder.join("eval_queries.json"), format!("{queries:#}\n"))
}

/// Links are left behind, since they may lead anywhere.
fn copy_evals(from: &Path, to: &Path, old_name: &str, name: &str) -> std::io::Result<()> {
    fs_err::create_dir_all(to)?;
    for entry in fs_err::read_dir(from)? {
        let entry = entry?;
        let (kind, target) = (entry.file_type()?, to.join(entry.file_name()));
        if kind.is_dir() {
            copy_evals(&entry.path(), &target, old_name, name)?;
        } else if kind.is_file() {
            fs_err::copy(entry.path(), &target)?;
            if let Some(text) = Some(&target)
                .filter(|target| target.ends_with("evals.json"))
                .and_then(|target| std::fs::read_to_string(target).ok())
            {
                fs_err::write(
                    &target,
                    text.replacen(
                        &format!("\"skill_name\": \"{old_name}\""),
                        &format!("\"skill_name\": \"{name}\""),
                        1,
                    ),
                )?;
            }
        }
    }
    Ok(())
}
