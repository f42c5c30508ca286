//! Well-known indexes of skills, in versions 0.2.0 and 0.1.0.

use std::collections::BTreeMap;

use serde_json::Value;
use skillrack_client::wire::{INDEX_SCHEMA, IndexEntry, SkillIndex};
use skillrack_core::format::limits::Tally;
use skillrack_core::format::{
    Bundle, Digest, Document, File, PathError, SkillPath, archive, decode, first_clash,
};
use skillrack_core::markup::in_url;
use url::Url;

use super::web::Web;
use crate::lock::folder_name;
use crate::source::Address;
use crate::{Candidate, Error};

const PLACES: [&str; 2] = [".well-known/agent-skills/index.json", ".well-known/skills/index.json"];

pub(crate) struct Index {
    url: Url,
    skills: BTreeMap<String, IndexEntry>,
}

pub(super) fn is_file(address: &Address) -> bool {
    let path = address.public.split('?').next().unwrap_or_default().to_lowercase();
    crate::source::DOWNLOADS.iter().any(|end| path.ends_with(end))
}

/// The index at an address, below it, or at its site's root.
pub(super) fn find(web: &Web, address: &Address) -> Result<Option<Index>, Error> {
    let given = Url::parse(&address.private).map_err(Error::new)?;
    let bases = [given.path().trim_end_matches('/'), ""];
    let mut paths: Vec<_> =
        PLACES.iter().flat_map(|place| bases.map(|base| format!("{base}/{place}"))).collect();
    paths.dedup();
    if is_file(address) {
        return Ok(None);
    } else if given.path().ends_with("index.json") {
        paths = vec![given.path().to_owned()];
    }
    for path in paths {
        let mut url = given.clone();
        url.set_path(&path);
        let Some((found_at, bytes)) = web.find(&Address::of(&url))? else { continue };
        // Many sites answer every path with a page.
        let Some(text) = decode(&bytes).ok().filter(|text| text.trim_start().starts_with('{')) else {
            continue;
        };
        let damaged = |error| Error::new(format!("its index is damaged: {error}"));
        let index: SkillIndex<Value> = serde_json::from_str(&text).map_err(damaged)?;
        if let Some(schema) = index.schema.as_ref().filter(|schema| *schema != INDEX_SCHEMA) {
            return Err(Error::new(format!("its index has the unknown schema {schema}")));
        }
        let is_usable = |skill: &Value| {
            index.schema.is_none() || skill["type"] == "archive" || skill["type"] == "skill-md"
        };
        let skills: Vec<IndexEntry> = index
            .skills
            .into_iter()
            .filter(is_usable)
            .map(serde_json::from_value)
            .collect::<Result<_, _>>()
            .map_err(damaged)?;
        let skills = skills.into_iter().map(|skill| (folder_name(&skill.name), skill));
        // A password in the address is for the files beside the index too.
        let is_moved = (found_at.origin(), found_at.path()) != (url.origin(), url.path());
        return Ok(Some(Index {
            url: if is_moved { found_at } else { url },
            skills: skills.rev().collect(),
        }));
    }
    Ok(None)
}

impl Index {
    fn address(&self, relative: &str) -> Result<Address, Error> {
        let url = self.url.join(relative).ok().filter(|url| url.scheme().starts_with("http"));
        Ok(Address::of(&url.ok_or_else(|| Error::new("its address in the index is not an HTTP URL"))?))
    }

    pub(super) fn candidates(&self) -> Vec<Candidate> {
        let candidate = |(name, skill): (&String, &IndexEntry)| {
            let path =
                self.address(&skill.url).ok().filter(|_| !skill.url.is_empty()).map(|address| address.public);
            Candidate {
                name: name.clone(),
                description: skill.description.clone(),
                path: path.unwrap_or_default(),
                is_internal: false,
            }
        };
        self.skills.iter().map(candidate).collect()
    }

    pub(super) fn download(&self, web: &Web, name: &str) -> Result<Bundle, Error> {
        let skill =
            self.skills.get(name).ok_or_else(|| Error::new(format!("the index has no skill `{name}`")))?;
        if skill.kind.is_empty() {
            return self.download_files(web, skill).and_then(checked);
        }
        let bytes = web.get(&self.address(&skill.url)?)?;
        if Digest::of(&bytes).to_string() != skill.digest {
            return Err(Error::new("the download does not have the digest that the index gives"));
        }
        unpack(bytes)
    }

    /// What was at `url` when it was locked. The index may have moved on.
    pub(super) fn download_again(&self, web: &Web, name: &str, url: &str) -> Result<Bundle, Error> {
        let is_listed = self.skills.get(name).is_some_and(|skill| {
            url.is_empty() || self.address(&skill.url).is_ok_and(|address| address.public == url)
        });
        if is_listed { self.download(web, name) } else { unpack(web.get(&self.address(url)?)?) }
    }

    fn download_files(&self, web: &Web, skill: &IndexEntry) -> Result<Bundle, Error> {
        let (mut bundle, mut tally) = (Bundle::default(), Tally::default());
        for file in &skill.files {
            let path: SkillPath = match file.parse() {
                Err(PathError::Excluded(_)) => continue,
                path => path.map_err(Error::new)?,
            };

            let bytes = web.get(&self.address(&in_url(&format!("./{}/{path}", skill.name)).to_string())?)?;
            tally.add(bytes.len() as u64).map_err(Error::new)?;
            bundle.files.insert(path, File { bytes, executable: false });
        }
        Ok(bundle)
    }
}

fn unpack(bytes: Vec<u8>) -> Result<Bundle, Error> {
    if Document::parse(&bytes, "skill").is_ok() {
        return Ok(Bundle { files: [(SkillPath::skill_file(), File { bytes, executable: false })].into() });
    }
    checked(archive::read(&bytes).map_err(Error::new)?.bundle)
}

fn checked(bundle: Bundle) -> Result<Bundle, Error> {
    let bytes = bundle.files.get(&SkillPath::skill_file()).map_or(&[][..], |file| &file.bytes);
    Document::parse(bytes, "skill")
        .map_err(|finding| Error::new(format!("`SKILL.md`, line {}: {finding}", finding.line)))?;
    match first_clash(bundle.files.keys()) {
        Some(path) => Err(Error::new(format!("`{path}` has the name of another file or folder"))),
        None => Ok(bundle),
    }
}
