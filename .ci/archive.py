"""Repacks the command's wheel as a release archive: `archive.py WHEEL TARGET FOLDER`."""

import shutil
import sys
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

wheel, target, output = sys.argv[1:]
name = f"skillrack-{Path(wheel).name.split('-')[1]}-{target}"
with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(wheel) as packed:
    folder = Path(scratch, name)
    folder.mkdir()
    for path in map(PurePosixPath, packed.namelist()):
        if mode := {"scripts": 0o755, "licenses": 0o644}.get(path.parent.name):
            (folder / path.name).write_bytes(packed.read(str(path)))
            (folder / path.name).chmod(mode)
    if missing := {"skillrack", "LICENSE-APACHE", "LICENSE-MIT", "LICENSE-htmx"} - {
        path.stem for path in folder.iterdir()
    }:
        sys.exit(f"error: the wheel lacks {', '.join(sorted(missing))}")
    kind = "zip" if "windows" in target else "gztar"
    print(shutil.make_archive(str(Path(output, name).resolve()), kind, scratch, name))
