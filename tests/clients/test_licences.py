"""Packages hold copies of the licences, since npm packs no links and a wheel takes only its own folder's."""

import pytest
from doc_examples import ROOT

OURS = {name: ROOT / name for name in ("LICENSE-APACHE", "LICENSE-MIT")}
HTMX = {"LICENSE-htmx": ROOT / "crates/skillrack-server/assets/htmx.LICENSE"}
ORIGINALS = {"cli": OURS | HTMX, "python": OURS, "typescript": OURS}


@pytest.mark.parametrize("package", ORIGINALS)
def test_the_copies_are_current(package):
    copies = {path.name: path.read_bytes() for path in (ROOT / "sdk" / package).glob("LICENSE-*")}
    assert copies == {name: path.read_bytes() for name, path in ORIGINALS[package].items()}
