//! What loads is written back to the same, and fixing it changes neither its body nor, a second time, anything.
#![no_main]

use skillrack_format::review::{Review, Subject};
use skillrack_format::{Bundle, Document, File, Header, SkillPath, Strictness, fix};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = File { bytes: bytes.to_vec(), executable: false };
    let bundle = Bundle { files: [(SkillPath::skill_file(), file)].into() };
    Review::of(Subject::new(&bundle, "skill"), Strictness::Extensions);

    let Ok(parsed) = Document::parse(bytes, "skill") else { return };
    let Document { header, body } = parsed.document;
    let stored = Document { header: header.clone(), body: String::new() }.to_string();
    assert_eq!(Header::from_stored(&stored).as_ref(), Ok(&header));
    if let Some(fixed) = fix(bytes, "skill") {
        let again = Document::parse(&fixed, "skill").unwrap().document;
        assert_eq!((again.header.description(), &again.body), (header.description(), &body));
        assert_eq!(fix(&fixed, "skill"), None);
    }
});
