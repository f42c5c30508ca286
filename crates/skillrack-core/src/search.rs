//! BM25 over name, description and body.

use tantivy::collector::TopDocs;
use tantivy::query::BooleanQuery;
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{Searcher, Term, doc};

use crate::Skill;

pub(crate) struct Index {
    searcher: Searcher,
    fields: [Field; 3],
}

impl Index {
    pub(crate) fn build(skills: &[Skill]) -> tantivy::Result<Self> {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("en_stem")
            .set_index_option(IndexRecordOption::WithFreqs);
        let mut schema = Schema::builder();
        let fields = ["name", "description", "body"].map(|name| {
            schema.add_text_field(name, TextOptions::default().set_indexing_options(indexing.clone()))
        });
        let directory = tantivy::directory::RamDirectory::create();
        // One segment, so that a document's id is the skill's place.
        let mut writer = tantivy::Index::builder()
            .schema(schema.build())
            .single_segment_index_writer(directory, 50 << 20)?;
        for skill in skills {
            let body = skill.body_at_hand().unwrap_or_default();
            writer.add_document(
                doc!(fields[0] => skill.name(), fields[1] => skill.description(), fields[2] => body),
            )?;
        }
        Ok(Self { searcher: writer.finalize()?.reader()?.searcher(), fields })
    }

    /// The places of the best skills.
    pub(crate) fn search(&self, query: &str, limit: usize) -> tantivy::Result<Vec<usize>> {
        let mut terms = Vec::new();
        self.searcher.index().tokenizer_for_field(self.fields[0])?.token_stream(query).process(
            &mut |token| {
                terms.extend(self.fields.map(|field| Term::from_field_text(field, &token.text)));
            },
        );
        let best = TopDocs::with_limit(limit.clamp(1, 100_000)).order_by_score();
        let hits = self.searcher.search(&BooleanQuery::new_multiterms_query(terms), &best)?;
        Ok(hits.into_iter().take(limit).map(|(_, address)| address.doc_id as usize).collect())
    }
}
