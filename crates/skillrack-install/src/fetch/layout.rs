//! Finds the skills among a source's files, where repositories and plugin marketplaces keep them.

use std::collections::{BTreeSet, HashSet};

use rayon::prelude::*;
use serde_json::Value;
use skillrack_core::format::{Document, Finding, SKILL_FILE, decode, is_ignored_name, limits};

use super::tree::{Kind, Tree, inner_path};
use crate::lock::folder_name;
use crate::{Candidate, Error};

const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
const PLUGIN: &str = ".claude-plugin/plugin.json";

pub(super) fn candidates(
    tree: &Tree,
    folder: &str,
    is_thorough: bool,
) -> Result<(Vec<Candidate>, Vec<Error>), Error> {
    let files = skill_files(tree, &unwrapped(tree, folder), is_thorough)?;
    let is_readable = |path: &&str| {
        tree.nodes[*path].kind != Kind::Link && tree.nodes[*path].size <= limits::SKILL_FILE_BYTES
    };
    let (readable, others): (Vec<_>, Vec<_>) = files.into_iter().partition(is_readable);
    let fault =
        |path: &str, finding: Finding| Error::new(format!("`{path}`, line {}: {finding}", finding.line));
    let candidate = |(file, bytes): (&&str, Vec<u8>)| {
        let path = folder_of(file);
        let fallback = path.rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or(&tree.name);
        let header =
            Document::parse(&bytes, fallback).map_err(|finding| fault(file, finding))?.document.header;
        let is_internal = header.metadata().iter().any(|(key, value)| *key == "internal" && value == "true");
        Ok(Candidate {
            name: folder_name(header.name()),
            description: header.description().to_owned(),
            path: path.to_owned(),
            is_internal,
        })
    };
    let outcomes: Vec<Result<_, Error>> =
        readable.par_iter().zip(tree.read(&readable)?).map(candidate).collect();
    let refused = |path: &str| match tree.nodes[path].kind {
        Kind::Link => Error::new(format!("`{path}` is a link")),
        _ => fault(path, Finding::oversized_file()),
    };
    let (mut names, mut found, mut skipped) =
        (HashSet::new(), Vec::new(), others.into_iter().map(refused).collect::<Vec<_>>());
    for outcome in outcomes {
        match outcome {
            // Repositories often hold one skill several times, for several agents.
            Ok(skill) => found.extend(names.insert(skill.name.clone()).then_some(skill)),
            Err(error) => skipped.push(error),
        }
    }
    found.sort_by(|left, right| left.name.cmp(&right.name));
    Ok((found, skipped))
}

fn folder_of(file: &str) -> &str {
    file.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A code host's archive has everything inside one folder.
fn unwrapped(tree: &Tree, folder: &str) -> String {
    let top = |path: &'_ String| path.split_once('/').map(|(top, _)| top.to_owned());
    let wrapper = tree.nodes.keys().next().and_then(top).filter(|first| {
        tree.nodes
            .keys()
            .all(|path| path.strip_prefix(first.as_str()).is_some_and(|rest| rest.starts_with('/')))
    });
    match wrapper {
        Some(wrapper)
            if matches!(tree.storage, super::tree::Storage::Memory(_))
                && (folder.is_empty() || tree.below(folder).next().is_none()) =>
        {
            format!("{wrapper}/{folder}").trim_end_matches('/').to_owned()
        }
        _ => folder.to_owned(),
    }
}

/// In the order in which they win a name.
fn skill_files<'a>(tree: &'a Tree, folder: &str, is_thorough: bool) -> Result<Vec<&'a str>, Error> {
    let is_skill_file = |inner: &str| {
        inner.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case(SKILL_FILE))
            && !inner.split('/').any(is_ignored_name)
    };
    let all: Vec<_> = tree
        .below(folder)
        .filter(|(_, inner, node)| is_skill_file(inner) && node.kind != Kind::Submodule)
        .collect();
    let (folders, listed) =
        (all.iter().map(|(_, inner, _)| folder_of(inner)).collect::<HashSet<_>>(), listed(tree, folder)?);
    let rank = |path: &str| {
        let parts: Vec<_> = path.split('/').collect();
        let is_nested = path.match_indices('/').any(|(end, _)| folders.contains(&path[..end]));
        match parts[..] {
            [""] => Some(0),
            _ if is_nested || (folders.contains("") && !is_thorough) => None,
            ["skills", ..] if parts.len() <= 4 => Some(1),
            [_] => Some(2),
            _ if listed.contains(path) || listed.contains(folder_of(path)) => Some(3),
            [agent, "skills", ..] if agent.starts_with('.') => Some(4),
            _ => Some(5),
        }
    };
    let mut ranked: Vec<_> =
        all.iter().filter_map(|(whole, inner, _)| Some((rank(folder_of(inner))?, *whole))).collect();
    ranked.sort_unstable();
    let has_usual = !is_thorough && ranked.first().is_some_and(|(rank, _)| *rank < 5);
    Ok(ranked.into_iter().filter(|(rank, _)| *rank < 5 || !has_usual).map(|(_, whole)| whole).collect())
}

/// The skills, and the folders of skills, that plugin manifests name.
fn listed(tree: &Tree, folder: &str) -> Result<BTreeSet<String>, Error> {
    let manifest = |name: &str| {
        let path = inner_path(&format!("{folder}/{name}"))?;
        let is_there = tree
            .nodes
            .get(&path)
            .is_some_and(|node| matches!(node.kind, Kind::File { .. }) && node.size <= limits::SKILL_BYTES);
        let bytes = if is_there { tree.read(&[&path])?.concat() } else { Vec::new() };
        Ok::<Value, Error>(
            decode(&bytes).ok().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default(),
        )
    };
    let (marketplace, own) = (manifest(MARKETPLACE)?, manifest(PLUGIN)?);
    let root = marketplace["metadata"]["pluginRoot"].as_str().unwrap_or_default();
    // A plugin whose source is an object lies in another repository.
    let plugins = marketplace["plugins"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|plugin| !plugin["source"].is_object());
    let plugins =
        plugins.map(|plugin| (format!("{root}/{}", plugin["source"].as_str().unwrap_or_default()), plugin));
    let mut paths = BTreeSet::new();
    for (base, plugin) in plugins.chain([(String::new(), &own)]) {
        let skills =
            plugin["skills"].as_array().map_or(std::slice::from_ref(&plugin["skills"]), Vec::as_slice);
        let named = skills.iter().filter_map(Value::as_str).chain(["skills"]);
        paths.extend(
            named.filter_map(|path| inner_path(&format!("{base}/{path}")).ok()).chain(inner_path(&base).ok()),
        );
    }
    Ok(paths)
}
