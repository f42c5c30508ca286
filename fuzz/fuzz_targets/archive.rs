//! An archive that is accepted stays inside its folder, and packs back to the same files.
#![no_main]

use skillrack_format::archive::{self, Kind};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(unpacked) = archive::read(bytes) else { return };
    for path in unpacked.bundle.files.keys() {
        assert!(path.as_str().split(['/', '\\']).all(|part| !matches!(part, "" | "." | "..")), "{path}");
    }
    for kind in [Kind::Zip, Kind::TarGz, Kind::Tar] {
        let packed = archive::write(&unpacked.bundle, "skill", kind).unwrap();
        assert_eq!(archive::read(&packed).unwrap().bundle, unpacked.bundle);
    }
});
