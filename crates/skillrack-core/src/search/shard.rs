//! An immutable index of some skills. A change adds a shard and never rewrites one, so there is no
//! lock to take and no commit to interrupt.

use std::path::Path;

use skillrack_format::{Digest, Document};
use tantivy::directory::{Directory, MmapDirectory, RamDirectory};
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::TokenizerManager;
use tantivy::{Index, SegmentReader, TantivyDocument, TantivyError};

use super::fields::{self, FIELDS};
use super::words::Words;
use crate::Skill;

/// Holds the fingerprints, then a checksum of them and of every other file.
const CONTENTS_FILE: &str = "contents";
const TOKENIZER: &str = "words";

pub(super) struct Shard {
    pub(super) reader: SegmentReader,
    /// Which skill each document is.
    pub(super) fingerprints: Vec<Digest>,
    /// Its folder in the cache, if it has one.
    pub(super) saved_as: Option<std::path::PathBuf>,
    /// False if a file could not be read, which may not hold next time.
    pub(super) is_complete: bool,
}

impl Shard {
    pub(super) fn build(skills: &[&Skill], on_each: &(dyn Fn() + Sync)) -> tantivy::Result<Self> {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer(TOKENIZER)
            .set_index_option(IndexRecordOption::WithFreqsAndPositions);
        let mut schema = Schema::builder();
        for field in &FIELDS {
            schema.add_text_field(field.name, TextOptions::default().set_indexing_options(indexing.clone()));
        }
        let tokenizers = TokenizerManager::new();
        tokenizers.register(TOKENIZER, Words::default());
        let builder = Index::builder().schema(schema.build()).tokenizers(tokenizers);
        let table_bytes = (skills.len() << 16).clamp(1 << 20, 32 << 20);
        let mut writer = builder.single_segment_index_writer(RamDirectory::create(), table_bytes)?;

        let mut is_complete = true;
        for skill in skills {
            let bytes = skill.source().skill_file_at_hand();
            is_complete &= bytes.is_some() || skill.source().origin().is_some();
            let body = bytes
                .and_then(|bytes| Document::parse(&bytes, skill.name()).ok())
                .map(|parsed| parsed.document.body);
            let mut document = TantivyDocument::new();
            for (id, text) in (0..).zip(fields::texts(skill.header(), body.unwrap_or_default())) {
                document.add_text(Field::from_field_id(id), text);
            }
            writer.add_document(document)?;
            on_each();
        }
        let fingerprints = skills.iter().map(|skill| skill.fingerprint()).collect();
        Ok(Self { reader: only_segment(&writer.finalize()?)?, fingerprints, saved_as: None, is_complete })
    }

    /// Writes the shard's files into an empty folder. They are not synced: a crash fails the checksum.
    pub(super) fn write(&self, folder: &Path) -> tantivy::Result<()> {
        let index = self.reader.index();
        for name in index.directory().list_managed_files() {
            std::fs::write(folder.join(&name), index.directory().atomic_read(&name)?)?;
        }
        let mut contents: Vec<u8> = self.fingerprints.iter().flat_map(Digest::to_bytes).collect();
        contents.extend(checksum(folder, &contents)?);
        Ok(std::fs::write(folder.join(CONTENTS_FILE), contents)?)
    }

    /// Opens a saved shard. Every byte is checked first, since `tantivy` trusts what it reads.
    pub(super) fn open(folder: &Path) -> tantivy::Result<Self> {
        let contents = std::fs::read(folder.join(CONTENTS_FILE))?;
        let (fingerprints, expected) = contents.as_chunks();
        if checksum(folder, fingerprints.as_flattened())? != expected {
            return Err(TantivyError::InternalError("The shard is damaged".to_owned()));
        }
        let reader = only_segment(&Index::open(MmapDirectory::open(folder)?)?)?;
        let fingerprints = fingerprints.iter().copied().map(Digest::from_bytes).collect();
        Ok(Self { reader, fingerprints, saved_as: Some(folder.to_owned()), is_complete: true })
    }
}

fn only_segment(index: &Index) -> tantivy::Result<SegmentReader> {
    let segment = index.searchable_segments()?.pop();
    SegmentReader::open(&segment.ok_or_else(|| TantivyError::InternalError("The shard is empty".to_owned()))?)
}

fn checksum(folder: &Path, fingerprints: &[u8]) -> tantivy::Result<[u8; 4]> {
    let mut names =
        folder.read_dir()?.map(|entry| Ok(entry?.file_name())).collect::<std::io::Result<Vec<_>>>()?;
    names.retain(|name| name != CONTENTS_FILE && !name.as_encoded_bytes().starts_with(b"."));
    names.sort();
    let (files, mut hasher) = (MmapDirectory::open(folder)?, crc32fast::Hasher::new());
    hasher.update(fingerprints);
    for name in names {
        hasher.update(&files.open_read(Path::new(&name))?.read_bytes()?);
    }
    Ok(hasher.finalize().to_le_bytes())
}
