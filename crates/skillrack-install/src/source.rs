//! The ways in which people name a source of skills.

use std::fmt;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use url::Url;

use crate::Error;

/// Parts of the names of query parameters that hold credentials.
const SECRET_PARAMETERS: [&str; 7] = ["token", "key", "sig", "secret", "auth", "pass", "credential"];

/// The endings of addresses that are files.
pub(crate) const DOWNLOADS: [&str; 6] = [".zip", ".skill", ".tar", ".tar.gz", ".tgz", ".md"];

/// Where skills come from. It displays without credentials.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    pub(crate) location: Location,
    /// A branch, tag or commit.
    pub reference: Option<String>,
    /// The folder to look in.
    pub path: Option<String>,
    /// The one skill that it names.
    pub skill: Option<String>,
    /// What follows `/tree/` in a web address: a branch and a path, both of which may hold slashes.
    pub(crate) tree: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Location {
    /// A folder or an archive.
    Local(PathBuf),
    Git(Address),
    /// An index, a download, or a repository after all.
    Web(Address),
}

/// A URL, with and without its credentials.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Address {
    pub(crate) public: String,
    pub(crate) private: String,
    secrets: Vec<String>,
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.public)
    }
}

impl Address {
    pub(crate) fn of(url: &Url) -> Self {
        let (mut public, is_web) = (url.clone(), url.scheme().starts_with("http"));
        let is_secret = |name: &str| SECRET_PARAMETERS.iter().any(|part| name.to_lowercase().contains(part));
        let pairs = url.query().unwrap_or_default().split('&').filter(|pair| !pair.is_empty());
        let (hidden, kept): (Vec<_>, Vec<_>) =
            pairs.partition(|pair| is_secret(pair.split('=').next().unwrap_or_default()));
        public.set_query(Some(kept.join("&")).filter(|query| !query.is_empty()).as_deref());
        // Over HTTP a token often stands as the user. Over SSH the user is part of the address.
        let _ = (public.set_password(None), is_web.then(|| public.set_username("")));
        let secrets = hidden
            .into_iter()
            .chain(url.password())
            .chain(is_web.then(|| url.username()))
            .filter(|secret| secret.len() > 3);
        Self {
            public: public.into(),
            private: url.to_string(),
            secrets: secrets.flat_map(|secret| [secret.to_owned(), decoded(secret)]).collect(),
        }
    }

    /// Another program's words about this address.
    pub(crate) fn redact(&self, text: &str) -> String {
        self.secrets
            .iter()
            .fold(text.replace(&self.private, &self.public), |text, secret| text.replace(secret, "***"))
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn not_a_source() -> Error {
    // The text may hold a credential, so it is not repeated.
    Error::new("That is not a source of skills")
        .with_hint("Give `owner/repo`, a git URL, a web address, a folder or an archive")
}

impl Source {
    /// Reads a source as typed. A relative path starts at `working_dir`, and one that exists is never taken for `owner/repo`.
    pub fn parse(text: &str, working_dir: &Path) -> Result<Self, Error> {
        let text = text.trim();
        if text.is_empty() || text.starts_with('-') || text.contains(char::is_control) {
            return Err(not_a_source());
        }
        let is_path = Path::new(text).is_absolute()
            || text.starts_with(['.', '\\'])
            || text.get(1..3).is_some_and(|drive| [":\\", ":/"].contains(&drive));
        if is_path || working_dir.join(text).exists() || !text.contains(['/', ':']) {
            return Ok(Self::at(Location::Local(working_dir.join(text))));
        }
        Self::parse_remote(text)
    }

    pub(crate) fn parse_remote(text: &str) -> Result<Self, Error> {
        let (text, fragment) =
            text.split_once('#').map_or((text, String::new()), |(text, fragment)| (text, decoded(fragment)));
        let mut source = if let Some(rest) = text.strip_prefix("gitlab:") {
            Self::from_url(&format!("https://gitlab.com/{rest}"))?
        } else if text.contains("://") {
            Self::from_url(text.trim_start_matches("git+"))?
        } else if let Some(rest) =
            text.strip_prefix("github:").or(Some(text).filter(|text| !text.contains(':')))
        {
            Self::from_shorthand(rest)?
        } else {
            Self::from_scp(text)?
        };
        // `#REF:PATH@SKILL`. No ref can hold a colon.
        let (rest, skill) =
            fragment.rsplit_once('@').filter(|(_, skill)| !skill.contains('.')).unwrap_or((&fragment, ""));
        let (reference, path) = rest.split_once(':').unwrap_or((rest, ""));
        for (part, given) in
            [(&mut source.reference, reference), (&mut source.path, path), (&mut source.skill, skill)]
        {
            *part = Some(given.to_owned()).filter(|given| !given.is_empty()).or(part.take());
        }
        Ok(source)
    }

    pub(crate) fn at(location: Location) -> Self {
        Self { location, reference: None, path: None, skill: None, tree: None }
    }

    /// `user@host:path`. With `::`, git would run a helper program.
    fn from_scp(text: &str) -> Result<Self, Error> {
        let (host, path) = text.split_once(':').ok_or_else(not_a_source)?;
        let is_plain = host.split('@').all(|part| {
            !part.is_empty()
                && !part.starts_with('-')
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
        });
        if !is_plain || path.is_empty() || path.starts_with([':', '-']) || path.contains('@') {
            return Err(not_a_source());
        }
        Ok(Self::at(Location::Git(Address {
            public: text.to_owned(),
            private: text.to_owned(),
            secrets: Vec::new(),
        })))
    }

    /// `owner/repo/path@skill`.
    fn from_shorthand(text: &str) -> Result<Self, Error> {
        let (text, skill) =
            text.rsplit_once('@').map_or((text, None), |(text, skill)| (text, Some(skill.to_owned())));
        let mut parts = text.splitn(3, '/');
        let is_name = |part: &&str| {
            !part.is_empty()
                && !part.starts_with('-')
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
        };
        let (owner, repository) =
            parts.next().filter(is_name).zip(parts.next().filter(is_name)).ok_or_else(not_a_source)?;
        // No owner has a dot, so this is an address without its scheme.
        if owner.contains('.') {
            return Ok(Self { skill, ..Self::from_url(&format!("https://{text}"))? });
        }
        let host = std::env::var("GH_HOST")
            .ok()
            .filter(|host| !host.is_empty())
            .unwrap_or_else(|| "github.com".to_owned());
        let url = Url::parse(&format!("https://{host}/{owner}/{}.git", repository.trim_end_matches(".git")))
            .map_err(|_| not_a_source())?;
        Ok(Self {
            path: parts.next().map(str::to_owned),
            skill,
            ..Self::at(Location::Git(Address::of(&url)))
        })
    }

    fn from_url(text: &str) -> Result<Self, Error> {
        let url = Url::parse(text).map_err(|_| not_a_source())?;
        let (host, path) = (url.host_str().unwrap_or_default(), url.path().trim_end_matches('/'));
        if !["http", "https", "ssh", "git", "file"].contains(&url.scheme())
            || host.starts_with('-')
            || url.username().starts_with('-')
        {
            return Err(not_a_source());
        }
        let repository = |path: &str| {
            let mut url = url.clone();
            let is_forge = ["github.com", "gitlab.com"].contains(&host);
            url.set_path(&if is_forge {
                format!("{}.git", path.trim_end_matches(".git"))
            } else {
                path.to_owned()
            });
            url.set_query(None);
            Self::at(Location::Git(Address::of(&url)))
        };
        let in_tree =
            ["/-/tree/", "/-/blob/", "/tree/", "/blob/", "/src/branch/", "/src/tag/", "/src/commit/"]
                .iter()
                .find_map(|mark| {
                    path.match_indices(mark)
                        .map(|(at, _)| (&path[..at], &path[at + mark.len()..]))
                        .find(|(repository, _)| repository.matches('/').count() >= 2)
                });
        let is_download = DOWNLOADS.iter().any(|end| path.to_lowercase().ends_with(end));
        let parameter =
            |name| url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned());
        Ok(match (url.scheme(), in_tree, path.split_once(".git/")) {
            ("file", ..) if is_download => {
                Self::at(Location::Local(url.to_file_path().map_err(|()| not_a_source())?))
            }
            ("http" | "https", Some((base, tree)), _) => {
                Self { tree: Some(decoded(tree.trim_end_matches("/SKILL.md"))), ..repository(base) }
            }
            ("http" | "https", ..) if is_download => Self::at(Location::Web(Address::of(&url))),
            (_, _, Some((base, inside))) => {
                Self { path: Some(decoded(inside)), ..repository(&format!("{base}.git")) }
            }
            _ if path.contains("/_git/") => Self {
                path: parameter("path"),
                reference: parameter("version").and_then(|version| Some(version.get(2..)?.to_owned())),
                ..repository(path)
            },
            ("http" | "https", ..)
                if !["github.com", "gitlab.com"].contains(&host) && path.strip_suffix(".git").is_none() =>
            {
                Self::at(Location::Web(Address::of(&url)))
            }
            _ => repository(path),
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Location::Local(path) => path.components().collect::<PathBuf>().display().fmt(f),
            Location::Git(address) | Location::Web(address) => f.write_str(&address.public),
        }
    }
}
