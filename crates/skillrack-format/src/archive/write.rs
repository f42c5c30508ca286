//! The same files always give the same bytes.

use std::io::{self, Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

use crate::{Bundle, File};

/// The first moment that a zip can hold, since some tools warn of 1970.
const MODIFIED: u64 = 315_532_800;

/// A kind of archive.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// `.zip`.
    Zip,
    /// `.tar.gz`.
    TarGz,
    /// `.tar`.
    Tar,
}

/// A zip with `SKILL.md` at its root.
pub fn write_zip(bundle: &Bundle) -> io::Result<Vec<u8>> {
    write(bundle, "", Kind::Zip)
}

/// An archive with the files inside `folder`, or at its root if that is empty.
pub fn write(bundle: &Bundle, folder: &str, kind: Kind) -> io::Result<Vec<u8>> {
    let slash = if folder.is_empty() { "" } else { "/" };
    let files = bundle.files.iter().map(|(path, file)| (format!("{folder}{slash}{path}"), file));
    match kind {
        Kind::Zip => zip(files),
        Kind::Tar => tar(files, Vec::new()),
        Kind::TarGz => tar(files, GzEncoder::new(Vec::new(), Compression::default()))?.finish(),
    }
}

fn mode(file: &File) -> u32 {
    if file.executable { 0o755 } else { 0o644 }
}

fn zip<'a>(files: impl Iterator<Item = (String, &'a File)>) -> io::Result<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options =
        SimpleFileOptions::default().last_modified_time(zip::DateTime::default()).system(zip::System::Unix);
    for (name, file) in files {
        let method =
            if is_dense(&file.bytes)? { CompressionMethod::Stored } else { CompressionMethod::Deflated };
        archive.start_file(name, options.compression_method(method).unix_permissions(mode(file)))?;
        archive.write_all(&file.bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}

/// Whether a large file is compressed already, as pictures and fonts are. Deflating those is slow and saves nothing.
fn is_dense(bytes: &[u8]) -> io::Result<bool> {
    const PIECE: usize = 8 << 10;
    const PIECES: usize = 8;
    if bytes.len() < 2 * PIECES * PIECE {
        return Ok(false);
    }
    let mut sample = GzEncoder::new(Vec::new(), Compression::default());
    bytes.chunks_exact(bytes.len() / PIECES).try_for_each(|part| sample.write_all(&part[..PIECE]))?;
    Ok(sample.finish()?.len() > PIECES * PIECE * 98 / 100)
}

fn tar<'a, W: Write>(files: impl Iterator<Item = (String, &'a File)>, out: W) -> io::Result<W> {
    let mut archive = tar::Builder::new(out);
    for (name, file) in files {
        let mut header = tar::Header::new_ustar();
        header.set_size(file.bytes.len() as u64);
        header.set_mode(mode(file));
        header.set_mtime(MODIFIED);
        header.set_uid(0);
        header.set_gid(0);
        archive.append_data(&mut header, name, &*file.bytes)?;
    }
    archive.into_inner()
}
