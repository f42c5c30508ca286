use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};
use skillrack_core::disk::{real_path, replace_file};
use skillrack_core::{Found, Skill};
use skillrack_format::archive::{self, Kind};
use skillrack_format::review::{Review, Subject};
use skillrack_format::{Level, Rule, Strictness};

use super::check::print::{Located, as_messages};
use crate::context::{Context, existing};
use crate::failure::Misuse;
use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The skill's folder
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The archive to write [default: NAME.zip, here or else beside the skill]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The kind of archive [default: as the output's name says, or else zip]
    #[arg(long, value_parser = ["zip", "tar.gz"])]
    format: Option<String>,
    /// Refuse keys outside the standard, as the hosted Skills APIs do
    #[arg(long)]
    spec: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let found = Found::at(&existing(std::slice::from_ref(&args.path))?[0])?;
    let skill = Skill::load(&found.skill_file)?;
    let (output, kind) = destination(args.output, args.format.as_deref(), &skill)?;
    let bundle = futures::executor::block_on(skill.bundle())?;

    let folder_name = found.folder_name();
    let subject =
        Subject { must_match: found.must_match(skill.name()), ..Subject::new(&bundle, &folder_name) };
    let (allowed, mut review) = (Context::allowed_rules()?, Review::of(subject, Strictness::Extensions));
    review.remarks.retain(|remark| {
        remark.finding.rule != Rule::UnknownKey
            && (remark.finding.level == Level::Error || !allowed.contains(&remark.finding.rule))
    });
    for mut remark in Review::of(subject, Strictness::Standard)
        .remarks
        .into_iter()
        .filter(|remark| remark.finding.rule == Rule::UnknownKey)
    {
        remark.finding.level = if args.spec { Level::Error } else { Level::Warning };
        remark.finding.message += ", so the hosted Skills APIs refuse it";
        review.remarks.push(remark);
    }
    let has_errors = review.has_errors();
    as_messages(&Located::all(
        found.skill_file.strip_prefix(std::env::current_dir()?).unwrap_or(&found.skill_file),
        review.remarks,
    ));
    ensure!(!has_errors, "`{}` has errors, so it was not packed", skill.name());

    let is_ours = |bytes: Vec<u8>| bytes.is_empty() || archive::read(&bytes).is_ok();
    ensure!(
        !output.exists() || fs_err::read(&output).is_ok_and(is_ours),
        "`{}` exists, and is not a packed skill",
        output.display()
    );
    let bytes = archive::write(&bundle, skill.name(), kind).context("Failed to pack the skill")?;
    fs_err::create_dir_all(output.parent().unwrap_or(&output))?;
    replace_file(&output, &bytes, false)?;
    terminal::status(format!(
        "Packed {}, revision {}",
        terminal::count(bundle.files.len(), "file"),
        bundle.manifest().revision().short()
    ));
    Ok(terminal::print_block(&output.display().to_string())?)
}

fn destination(
    output: Option<PathBuf>,
    format: Option<&str>,
    skill: &Skill,
) -> anyhow::Result<(PathBuf, Kind)> {
    let ending =
        output.as_ref().map(|path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase());
    let (kind, ending) = match format.or(ending.as_deref()).unwrap_or("zip") {
        "zip" | "skill" => (Kind::Zip, "zip"),
        "tar.gz" | "gz" | "tgz" => (Kind::TarGz, "tar.gz"),
        _ => {
            return Err(Misuse::new("The output's name ends in neither `.zip` nor `.tar.gz`")
                .with_hint("Pass `--format`")
                .into());
        }
    };
    // An archive inside the skill would become part of it.
    let (folder, name) =
        (real_path(skill.source().folder().unwrap_or(Path::new("."))), format!("{}.{ending}", skill.name()));
    let is_inside =
        |path: &Path| std::path::absolute(path).is_ok_and(|path| real_path(&path).starts_with(&folder));
    match output {
        Some(output) if is_inside(&output) => Err(Misuse::new("The output is inside the skill")
            .with_hint("Name a file outside its folder")
            .into()),
        Some(output) => Ok((output, kind)),
        None => {
            Ok((if is_inside(Path::new(&name)) { folder.with_file_name(name) } else { name.into() }, kind))
        }
    }
}
