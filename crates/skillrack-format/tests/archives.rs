//! What people really upload is read, and what could do harm is refused by name.

use std::io::{Cursor, Write};

use skillrack_format::archive::{read, write_zip};
use tar::EntryType;

const SKILL: &[u8] = b"---\nname: a\ndescription: A\n---\n";

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn tar(entries: &[(&str, EntryType, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, kind, bytes) in entries {
        let mut header = tar::Header::new_ustar();
        // The builder's own setter refuses the names that these tests need.
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(*kind);
        header.set_size(bytes.len() as u64);
        header.set_mode(if bytes.starts_with(b"#!") { 0o755 } else { 0o644 });
        header.set_cksum();
        archive.append(&header, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn wrapping_folders_and_litter_are_taken_off() {
    let files = [
        ("a\\skill.md", SKILL),
        ("a\\refs\\b.png", b"\x89\0"),
        ("__MACOSX/a/._SKILL.md", b""),
        ("a/.env", b""),
        ("a/evals/x", b""),
        ("README", b""),
    ];
    let unpacked = read(&zip(&files)).unwrap();
    assert_eq!(
        unpacked.bundle.files.keys().map(ToString::to_string).collect::<Vec<_>>(),
        ["SKILL.md", "refs/b.png"]
    );
    assert_eq!(
        (unpacked.folder_name.as_str(), Vec::from_iter(unpacked.left_out)),
        ("a", ["README", "__MACOSX", "a/.env", "a/evals/x"].map(String::from).to_vec())
    );
}

#[test]
fn bytes_and_executable_bits_survive_a_tarball_and_a_zip() {
    let bytes = tar(&[
        ("pax_global_header", EntryType::XGlobalHeader, b"11 comment=\n"),
        ("./", EntryType::Directory, b""),
        ("./SKILL.md", EntryType::Regular, SKILL),
        ("./._SKILL.md", EntryType::Regular, b""),
        ("./run", EntryType::Regular, b"#!/bin/sh\xff"),
        ("./node_modules/.bin/x", EntryType::Symlink, b""),
    ]);
    let bundle = read(&gzip(&bytes)).unwrap().bundle;
    assert_eq!(
        bundle.files.values().map(|file| (&file.bytes[..], file.executable)).collect::<Vec<_>>(),
        [(SKILL, false), (b"#!/bin/sh\xff", true)]
    );
    assert!(
        read(&bytes).unwrap().bundle == bundle
            && read(&write_zip(&bundle).unwrap()).unwrap().bundle == bundle
    );
}

#[test]
fn each_refusal_names_its_entry() {
    let with = |name, kind| tar(&[("SKILL.md", EntryType::Regular, SKILL), (name, kind, b"")]);
    let mut twice = zip(&[("SKILL.md", SKILL), ("one", b""), ("two", b"")]);
    while let Some(at) = twice.windows(3).position(|name| name == b"two") {
        twice[at..at + 3].copy_from_slice(b"one");
    }
    let names: Vec<_> = (0..2_001).map(|number| number.to_string()).collect();
    let whole = with("a", EntryType::Regular);
    for (bytes, part) in [
        (with("../x", EntryType::Regular), "`../x` leads outside"),
        (with("/etc/x", EntryType::Regular), "`/etc/x` leads outside"),
        (zip(&[("C:\\x", b"")]), "`C:\\x` leads outside"),
        (with("soft", EntryType::Symlink), "`soft` is a link"),
        (with("hard", EntryType::Link), "`hard` is a link"),
        (with("pipe", EntryType::Fifo), "`pipe` is a device"),
        (
            tar(&[
                ("pax", EntryType::XHeader, b"22 GNU.sparse.major=1\n"),
                ("holes", EntryType::Regular, b""),
            ]),
            "`holes` is a device, or a sparse",
        ),
        (with("./SKILL.md", EntryType::Regular), "`./SKILL.md` is there twice"),
        (with("skill.md", EntryType::Regular), "`skill.md` is there twice"),
        (twice, "`one` is there twice"),
        (zip(&[("SKILL.md", SKILL), ("a", b""), ("a/b", b"")]), "`a/b` has the name of another"),
        (zip(&[("a/SKILL.md", SKILL), ("b/SKILL.md", SKILL)]), "`a/` and `b/`"),
        (zip(&[("notes.md", b"")]), "no `SKILL.md`"),
        (
            zip(&names.iter().map(|name| (name.as_str(), &b""[..])).collect::<Vec<_>>()),
            "2,000 files, at the archive's entry `2000`",
        ),
        (tar(&[("big", EntryType::Regular, &vec![0; 65 << 20])]), "64 MiB, at the archive's entry `big`"),
        (whole[..1_024].to_vec(), "cut short"),
        (gzip(&whole)[..60].to_vec(), "cannot be read"),
        (b"Just text".to_vec(), "cannot be read"),
    ] {
        let error = read(&bytes).map(drop).unwrap_err().to_string();
        assert!(error.contains(part), "{error}");
    }
}

#[test]
fn a_zip_compresses_only_the_files_that_would_shrink() {
    let noise =
        (0_u32..8_000).flat_map(|number| skillrack_format::Digest::of(&number.to_le_bytes()).to_bytes());
    let (noise, text): (Vec<_>, _) = (noise.collect(), b"Plain words. ".repeat(20_000));
    let bundle = read(&zip(&[("SKILL.md", SKILL), ("noise", &noise), ("text", &text)])).unwrap().bundle;

    let packed = write_zip(&bundle).unwrap();

    assert_eq!(read(&packed).unwrap().bundle, bundle);
    let mut archive = zip::ZipArchive::new(Cursor::new(packed)).unwrap();
    let methods = ["noise", "text"].map(|name| archive.by_name(name).unwrap().compression());
    assert_eq!(methods, [zip::CompressionMethod::Stored, zip::CompressionMethod::Deflated]);
}
