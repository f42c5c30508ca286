//! The shards that together hold each skill of one catalog exactly once.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use skillrack_format::Digest;
use tantivy::postings::Postings;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocId, DocSet, InvertedIndexReader, Term};

use super::cache::{self, Cache};
use super::fields::FIELDS;
use super::shard::Shard;
use crate::{BYTES_PER_TOKEN, Skill};

/// Less text than this is indexed faster than anyone notices.
const CACHED_FROM_BYTES: usize = 256 << 10;
/// Bounds the memory that indexing takes on each thread.
const SHARD_BYTES: usize = 24 << 20;
/// Each edit adds a shard. Past this many small ones, they are indexed again as one.
const MOST_SMALL_SHARDS: usize = 8;
const SMALL_SHARD_SKILLS: usize = 200;

/// Told how many skills have been indexed, and of how many.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// Shards that a later catalog may use again.
#[derive(Clone, Default)]
pub(crate) struct Shards(Vec<Arc<Shard>>);

pub(super) struct Index {
    parts: Vec<Part>,
    /// For each skill, its part and its document there.
    addresses: Vec<(usize, DocId)>,
    /// For each field, each skill's length over the average.
    pub(super) relative_lengths: Vec<Vec<f32>>,
}

struct Part {
    shard: Arc<Shard>,
    /// For each document, the skill's place in the catalog, unless it has been changed or removed.
    places: Vec<Option<usize>>,
    fields: Vec<Arc<InvertedIndexReader>>,
}

impl Index {
    pub(super) fn build(
        skills: &[Skill],
        inherited: Shards,
        cache: Option<&Cache>,
        progress: Progress<'_>,
    ) -> tantivy::Result<Self> {
        let cache = cache.filter(|_| skills.iter().map(text_bytes).sum::<usize>() >= CACHED_FROM_BYTES);
        let mut shards = inherited.0;
        let known: Vec<_> = shards.iter().filter_map(|shard| shard.saved_as.as_deref()).collect();
        let (saved, mut missing) = rayon::join(
            || cache.map(|cache| cache.open(&known)).unwrap_or_default(),
            || skills.iter().map(Skill::fingerprint).zip(0..).collect::<foldhash::HashMap<Digest, usize>>(),
        );
        shards.extend(saved.into_iter().map(Arc::new));

        // Every process must prefer the same shards, or they would remove each other's.
        shards.sort_by_cached_key(|shard| {
            (std::cmp::Reverse(shard.fingerprints.len()), shard.saved_as.clone())
        });
        let is_small = |shard: &Shard| shard.fingerprints.len() < SMALL_SHARD_SKILLS;
        let is_fragmented =
            shards.iter().filter(|shard| is_small(shard)).count() > MOST_SMALL_SHARDS + skills.len() / 10_000;
        let mut parts = Vec::new();
        for shard in shards {
            let current =
                shard.fingerprints.iter().filter(|fingerprint| missing.contains_key(fingerprint)).count();
            if current * 2 >= shard.fingerprints.len() && !(is_fragmented && is_small(&shard)) {
                parts.push(Part::new(shard, &mut missing)?);
            } else if let Some(folder) = &shard.saved_as {
                cache::remove(folder);
            }
        }

        let mut places: Vec<_> = missing.values().copied().collect();
        places.sort_unstable();
        // The words of a skill that is not on disk are not put there.
        let (usual, unsaved): (Vec<_>, Vec<_>) = places
            .iter()
            .map(|place| &skills[*place])
            .partition(|skill| cache.is_none() || skill.path().is_some());
        let built = [build_shards(&usual, cache, progress)?, build_shards(&unsaved, None, &|_, _| {})?];
        for shard in built.into_iter().flatten() {
            parts.push(Part::new(Arc::new(shard), &mut missing)?);
        }
        Self::assemble(parts, skills.len())
    }

    fn assemble(parts: Vec<Part>, count: usize) -> tantivy::Result<Self> {
        let mut addresses = vec![(0, 0); count];
        let mut relative_lengths = vec![vec![0.0; count]; FIELDS.len()];
        for (number, part) in parts.iter().enumerate() {
            for (field, lengths) in (0..).zip(&mut relative_lengths) {
                let norms = part.shard.reader.get_fieldnorms_reader(Field::from_field_id(field))?;
                for (document, place) in
                    (0..).zip(&part.places).filter_map(|(document, place)| Some((document, (*place)?)))
                {
                    addresses[place] = (number, document);
                    lengths[place] = super::float(norms.fieldnorm(document) as usize);
                }
            }
        }
        for lengths in &mut relative_lengths {
            let average = (lengths.iter().sum::<f32>() / super::float(count)).max(f32::EPSILON);
            for length in lengths {
                *length /= average;
            }
        }
        Ok(Self { parts, addresses, relative_lengths })
    }

    pub(super) fn shards(&self) -> Shards {
        Shards(
            self.parts.iter().map(|part| Arc::clone(&part.shard)).filter(|shard| shard.is_complete).collect(),
        )
    }

    pub(super) fn len(&self) -> usize {
        self.addresses.len()
    }

    /// Each skill whose field has the term, and how often. Outdated documents count for nothing, so
    /// a ranking never depends on the index's history.
    pub(super) fn frequencies(
        &self,
        field: usize,
        text: &str,
        found: &mut Vec<(usize, u32)>,
    ) -> tantivy::Result<()> {
        found.clear();
        let term = term(field, text);
        for part in &self.parts {
            let Some(mut blocks) =
                part.fields[field].read_block_postings(&term, IndexRecordOption::WithFreqs)?
            else {
                continue;
            };
            while !blocks.docs().is_empty() {
                let block = blocks.docs().iter().zip(blocks.freqs());
                found.extend(
                    block.filter_map(|(document, count)| Some((part.places[*document as usize]?, *count))),
                );
                blocks.advance();
            }
        }
        Ok(())
    }

    /// Orders skills as [`Self::positions`] needs them.
    pub(super) fn address(&self, place: usize) -> (usize, DocId) {
        self.addresses[place]
    }

    /// Tells `found` where a term stands in a field of each of some skills, which are sorted by address.
    pub(super) fn positions(
        &self,
        field: usize,
        text: &str,
        places: &[usize],
        mut found: impl FnMut(usize, &[u32]),
    ) -> tantivy::Result<()> {
        let (term, mut positions, mut skills) = (term(field, text), Vec::new(), 0..);
        for run in places.chunk_by(|left, right| self.addresses[*left].0 == self.addresses[*right].0) {
            let part = &self.parts[self.addresses[run[0]].0];
            let mut postings =
                part.fields[field].read_postings(&term, IndexRecordOption::WithFreqsAndPositions)?;
            for (place, skill) in run.iter().zip(&mut skills) {
                let document = self.addresses[*place].1;
                if let Some(postings) = postings.as_mut().filter(|postings| postings.doc() <= document)
                    && postings.seek(document) == document
                {
                    postings.positions(&mut positions);
                    found(skill, &positions);
                }
            }
        }
        Ok(())
    }
}

impl Part {
    /// Claims from `missing` the skills that the shard holds.
    fn new(shard: Arc<Shard>, missing: &mut foldhash::HashMap<Digest, usize>) -> tantivy::Result<Self> {
        let places = shard.fingerprints.iter().map(|fingerprint| missing.remove(fingerprint)).collect();
        let fields = (0..).zip(&FIELDS).map(|(id, _)| shard.reader.inverted_index(Field::from_field_id(id)));
        Ok(Self { fields: fields.collect::<Result<_, _>>()?, shard, places })
    }
}

fn build_shards(
    skills: &[&Skill],
    cache: Option<&Cache>,
    progress: Progress<'_>,
) -> tantivy::Result<Vec<Shard>> {
    if skills.is_empty() {
        return Ok(Vec::new());
    }
    let bytes: usize = skills.iter().map(|skill| text_bytes(skill)).sum();
    let threads = if bytes < CACHED_FROM_BYTES { 1 } else { rayon::current_num_threads().min(4) };
    let shard_count = bytes.div_ceil(SHARD_BYTES).next_multiple_of(threads);
    let done = AtomicUsize::new(0);
    let build = |chunk: &[&Skill]| {
        let mut shard =
            Shard::build(chunk, &|| progress(done.fetch_add(1, Ordering::Relaxed) + 1, skills.len()))?;
        shard.saved_as = cache.filter(|_| shard.is_complete).and_then(|cache| cache.save(&shard));
        Ok(shard)
    };
    let shards = skills.par_chunks(skills.len().div_ceil(shard_count)).with_max_len(1).map(build).collect();
    cache.inspect(|cache| cache.evict());
    shards
}

fn text_bytes(skill: &Skill) -> usize {
    skill.body_tokens() * BYTES_PER_TOKEN + skill.description().len()
}

fn term(field: usize, text: &str) -> Term {
    Term::from_field_text(Field::from_field_id(field.try_into().unwrap_or_default()), text)
}
