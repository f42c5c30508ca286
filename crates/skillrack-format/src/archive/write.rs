//! The same files always give the same bytes.

use std::io::{self, Cursor, Write};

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
}

/// A zip with `SKILL.md` at its root.
pub fn write_zip(bundle: &Bundle) -> io::Result<Vec<u8>> {
    write(bundle, "", Kind::Zip)
}

/// An archive with the files inside `folder`, or at its root if that is empty.
pub fn write(bundle: &Bundle, folder: &str, kind: Kind) -> io::Result<Vec<u8>> {
    let mode = |file: &File| if file.executable { 0o755 } else { 0o644 };
    let slash = if folder.is_empty() { "" } else { "/" };
    let files = bundle.files.iter().map(|(path, file)| (format!("{folder}{slash}{path}"), file));
    match kind {
        Kind::Zip => {
            let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
            let options = SimpleFileOptions::default()
                .last_modified_time(zip::DateTime::default())
                .system(zip::System::Unix);
            for (name, file) in files {
                archive.start_file(name, options.unix_permissions(mode(file)))?;
                archive.write_all(&file.bytes)?;
            }
            Ok(archive.finish()?.into_inner())
        }
        Kind::TarGz => {
            let mut archive =
                tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default()));
            for (name, file) in files {
                let mut header = tar::Header::new_ustar();
                header.set_size(file.bytes.len() as u64);
                header.set_mode(mode(file));
                header.set_mtime(MODIFIED);
                header.set_uid(0);
                header.set_gid(0);
                archive.append_data(&mut header, name, &*file.bytes)?;
            }
            archive.into_inner()?.finish()
        }
    }
}
