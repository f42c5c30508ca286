//! Sends a folder's skills to a project: only the skills that changed, and of those only the files.

use std::collections::{HashMap, HashSet};

use reqwest::Method;
use skillrack_core::Skill;
use skillrack_core::format::review::{Remark, hazards};
use skillrack_core::format::{Digest, Rule};

use crate::client::send;
use crate::wire::{self, Import, ImportFile, ImportResult, ImportSkill, ImportState, ImportStatus, Page};
use crate::{Batch, Client, Error};

impl Client {
    /// Pushes skills, and tells `report` what became of each. One that was edited on the server is
    /// left alone, unless `force` is set. One that holds a credential is never sent.
    pub async fn push(
        &self,
        skills: &[Skill],
        force: bool,
        mut report: impl FnMut(&Skill, ImportResult),
    ) -> Result<(), Error> {
        let states: Page<ImportState> = send(self.request(Method::GET, "/imports")).await?;
        let states: HashMap<_, _> = states.data.iter().map(|state| (state.name.as_str(), state)).collect();
        let mut batch = Batch::default();
        for (place, skill) in skills.iter().enumerate() {
            match self.changes(skill, states.get(skill.name()).copied()).await? {
                Ok(changes) => {
                    let size =
                        |file: &ImportFile| 200 + file.content.as_ref().map_or(0, |content| content.0.len());
                    let bytes = changes.files.iter().map(size).sum();
                    batch.push((skill, changes), bytes);
                }
                Err(result) => report(skill, result),
            }
            if let Some(ready) = batch.take_if_ready(place + 1 == skills.len()) {
                let (sent, skills): (Vec<_>, _) = ready.into_iter().unzip();
                let results: Page<ImportResult> =
                    send(self.request(Method::POST, "/imports").json(&Import { skills, force })).await?;
                sent.into_iter().zip(results.data).for_each(|(skill, result)| report(skill, result));
            }
        }
        Ok(())
    }

    /// What to send for a skill, or else its result.
    async fn changes(
        &self,
        skill: &Skill,
        on_server: Option<&ImportState>,
    ) -> Result<Result<ImportSkill, ImportResult>, Error> {
        let failed = |message| Ok(Err(ImportResult { status: ImportStatus::Failed, message: Some(message) }));
        let bundle = match skill.bundle().await {
            Ok(bundle) => bundle,
            Err(error) => return failed(error.to_string()),
        };
        if let Some(Remark { path, finding, .. }) =
            hazards(&bundle).iter().find(|remark| remark.finding.rule == Rule::Credential)
        {
            return failed(format!("`{path}`, line {}: {finding}. {}", finding.line, finding.rule.help()));
        }
        let manifest = bundle.manifest();
        let mut stored: HashSet<Digest> = HashSet::new();
        match on_server {
            Some(known) if known.state == Some(manifest.state()) => {
                return Ok(Err(ImportResult { status: ImportStatus::Unchanged, message: None }));
            }
            Some(known) => {
                let detail: wire::Skill =
                    send(self.request(Method::GET, &format!("/skills/{}", known.id))).await?;
                stored.extend(detail.files.into_iter().flatten().map(|file| file.digest));
            }
            None => {}
        }
        let files =
            bundle.files.into_iter().zip(manifest.files).map(|((path, file), (_, digest))| ImportFile {
                path: path.to_string(),
                digest,
                executable: file.executable,
                content: (!stored.contains(&digest)).then_some(wire::Base64(file.bytes)),
            });
        Ok(Ok(ImportSkill { name: skill.name().to_owned(), files: files.collect() }))
    }
}
