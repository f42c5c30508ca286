//! The example skills that an empty project offers.

use include_dir::{Dir, include_dir};
use skillrack_core::format::File;
use skillrack_store::{Draft, Error};

use crate::http::Writer;
use crate::import::create_default_agent;
use crate::web::{Answer, Done, Show};

static EXAMPLES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/$EXAMPLE_SKILLS");

pub(super) async fn add(Writer(caller): Writer) -> Answer<Done> {
    let mut added = 0_usize;
    for folder in EXAMPLES.dirs().collect::<Vec<_>>().into_iter().rev() {
        match caller.project.create_skill(None, draft_of(folder), None).await {
            Err(Error::NameTaken(_)) => {}
            created => added += created.map(|_| 1)?,
        }
    }
    create_default_agent(&caller.project).await?;
    Ok(Done::to("skills").saying(format!("Added {}. Try them under Run.", added.counting("skill"))))
}

fn draft_of(skill: &Dir<'_>) -> Draft {
    let (mut draft, mut folders) = (Draft::default(), vec![skill]);
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        for file in folder.files() {
            let path =
                file.path().strip_prefix(skill.path()).ok().and_then(|path| path.to_str()?.parse().ok());
            if let Some(path) = path {
                draft.put(
                    path,
                    File { bytes: file.contents().to_vec(), executable: file.contents().starts_with(b"#!") },
                );
            }
        }
    }
    draft
}
