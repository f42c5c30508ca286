"""The skills that the clients are served: sound ones, awkward ones and broken ones."""

import io
import tarfile
import zipfile

# Every byte value, so that any decoding or newline translation shows.
BINARY = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4
PDF_BODY = "Read references/fields.md first."


def skill(name, description, body, extra=""):
    return f"---\nname: {name}\ndescription: {description}\n{extra}---\n\n{body}\n".encode()


def archive(kind, files):
    """The files as a `zip`, a `tar` or a `tar.gz`."""
    packed = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as writer:
            for path, content in files.items():
                writer.writestr(path, content)
    else:
        with tarfile.open(fileobj=packed, mode={"tar": "w", "tar.gz": "w:gz"}[kind]) as writer:
            for path, content in files.items():
                entry = tarfile.TarInfo(path)
                entry.size = len(content)
                writer.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


FILES = {
    "pdf-forms/SKILL.md": skill("pdf-forms", "Fill in PDF forms.", PDF_BODY),
    "pdf-forms/assets/stamp.png": BINARY,
    "pdf-forms/references/fields.md": b"# Fields\r\n",
    "pdf-forms/references/café menu.md": "Crème brûlée\n".encode(),
    "pdf-forms/references/tax/us/w9.md": b"# W-9\n",
    "team/ops/release-notes/SKILL.md": skill(
        "release-notes", "Draft release notes from commits.", "Write the notes for $ARGUMENTS."
    ),
    # YAML 1.1 would read `yes` and the date as other types; clients compare with their own 1.2 parse.
    "extra-keys/SKILL.md": skill(
        "extra-keys",
        "Convert units of measure.",
        "Show the working.",
        "version: 1.5\nreviewed: yes\nsince: 2024-01-31\ntags: [units, maths]\nowner:\n  team: docs\n",
    ),
    # The conformance suite needs a subfolder in the first skill listed.
    "extra-keys/references/units.md": b"# Units\n",
    "Bad_Name/SKILL.md": skill("Bad_Name", "Plan a vegetable garden.", "Start with the soil."),
    "broken/SKILL.md": b"---\nname: broken\ndescription: The frontmatter never ends.\n",
}

PDF_FILES = {
    path.split("/", 1)[1]: content for path, content in FILES.items() if path.startswith("pdf-forms/")
}

# The Skills extension may carry only skills that meet the standard; the tools reach all that load.
STANDARD = {"extra-keys", "pdf-forms", "release-notes"}
LOADED = STANDARD | {"Bad_Name"}
