use std::io::{self, Cursor, Write};

use zip::write::SimpleFileOptions;

use crate::Bundle;

/// A zip with `SKILL.md` at its root. The same files always give the same bytes.
pub fn write_zip(bundle: &Bundle) -> io::Result<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, file) in &bundle.files {
        let options = SimpleFileOptions::default()
            .last_modified_time(zip::DateTime::default())
            .system(zip::System::Unix);
        archive.start_file(
            path.as_str(),
            options.unix_permissions(if file.executable { 0o755 } else { 0o644 }),
        )?;
        archive.write_all(&file.bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}
