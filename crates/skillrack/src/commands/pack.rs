use std::path::PathBuf;

use anyhow::{Context as _, ensure};
use skillrack_core::disk::replace_file;
use skillrack_core::{Found, Skill};
use skillrack_format::archive::{self, Kind};
use skillrack_format::review::{Review, Subject};
use skillrack_format::{Level, Rule, Strictness};

use super::check::print::{Located, as_messages};
use crate::context::{Context, existing};
use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The skill's folder
    path: PathBuf,
    /// The archive to write [default: NAME.zip]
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
    let is_named_tar = args
        .output
        .as_ref()
        .and_then(|path| path.extension())
        .is_some_and(|end| end.eq_ignore_ascii_case("gz") || end.eq_ignore_ascii_case("tgz"));
    let format = args.format.as_deref().unwrap_or(if is_named_tar { "tar.gz" } else { "zip" });
    let output = args.output.unwrap_or_else(|| format!("{}.{format}", skill.name()).into());

    let mut bundle = futures::executor::block_on(skill.bundle())?;
    // An archive that was written inside the skill must not go into the next one.
    let real_output = dunce::canonicalize(&output).ok();
    bundle.files.retain(|path, _| {
        let is_output = real_output.is_some()
            && dunce::canonicalize(found.skill_file.with_file_name(path.as_str())).ok() == real_output;
        !is_output && !["zip", "tar.gz"].iter().any(|end| path.as_str() == format!("{}.{end}", skill.name()))
    });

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
    let bytes = archive::write(&bundle, skill.name(), if format == "zip" { Kind::Zip } else { Kind::TarGz })
        .context("Failed to pack the skill")?;
    replace_file(&output, &bytes, false)?;
    terminal::status(format!(
        "Packed {}, revision {}",
        terminal::count(bundle.files.len(), "file"),
        bundle.manifest().revision().short()
    ));
    Ok(terminal::print_block(&output.display().to_string())?)
}
