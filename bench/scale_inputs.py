"""Generated skills, which grow in one direction at a time. The same size always gives the same bytes."""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

KIB, MIB = 1 << 10, 1 << 20
# Every input has this skill, and no other has its word.
NAME, WORD = "skill-0", "xylographic"
QUERY = f"keep {WORD} notes"
EDIT = "A line that was added later."

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
VOCABULARY = ["".join(parts) for parts in itertools.product(SYLLABLES[::2], SYLLABLES[1::2], SYLLABLES[::3])]
# A few words are everywhere and most are rare, as in real text.
WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(VOCABULARY) + 1)))


@dataclass(frozen=True)
class Input:
    folder: Path
    """A folder of skill folders."""
    skills: int = 1
    file: str = "SKILL.md"
    """The file of `NAME` to read."""

    @property
    def skill(self) -> Path:
        return self.folder / NAME

    def edit(self) -> None:
        """Changes the end of `NAME`, without making it longer."""
        path = self.skill / "SKILL.md"
        path.write_text(f"{path.read_text()[: -len(EDIT) - 2]}\n{EDIT}\n")


def words(chance: random.Random, count: int) -> str:
    return " ".join(chance.choices(VOCABULARY, cum_weights=WEIGHTS, k=count))


def write_skill(folder: Path, number: int, size: int = KIB) -> Path:
    """Writes a `SKILL.md` of `size` bytes, and returns the skill's folder."""
    chance, skill = random.Random(number), folder / f"skill-{number}"
    topic = words(chance, 1) if number else WORD
    description = f"Keeps {topic} notes on {words(chance, 12)}. Use when asked for {words(chance, 6)}."
    head = f"---\nname: {skill.name}\ndescription: {description}\n---\n"
    body = "".join(f"- {words(chance, 10)}.\n" for _ in range(size // 70))
    skill.mkdir(parents=True)
    (skill / "SKILL.md").write_text(f"{(head + body)[: size - 1]}\n")
    return skill


def many_skills(folder: Path, count: int) -> Input:
    for number in range(count):
        write_skill(folder, number)
    return Input(folder, skills=count)


def many_files(folder: Path, count: int) -> Input:
    skill, chance, file = write_skill(folder, 0), random.Random(0), "SKILL.md"
    for number in range(count - 1):
        file = f"references/part-{number // 100}/page-{number}.md"
        (skill / file).parent.mkdir(parents=True, exist_ok=True)
        (skill / file).write_text(f"{words(chance, 140)}\n")
    return Input(folder, file=file)


def long_body(folder: Path, kibibytes: int) -> Input:
    write_skill(folder, 0, kibibytes * KIB)
    return Input(folder)


def large_assets(folder: Path, mebibytes: int) -> Input:
    """Random bytes do not compress, so the archive is as large as the skill."""
    assets, chance = write_skill(folder, 0) / "assets", random.Random(0)
    assets.mkdir()
    for number in range(4):
        (assets / f"part-{number}.bin").write_bytes(chance.randbytes(mebibytes * MIB // 4))
    return Input(folder, file="assets/part-0.bin")


MAKERS: dict[str, Callable[[Path, int], Input]] = {
    "skills": many_skills,
    "files": many_files,
    "body": long_body,
    "archive": large_assets,
}
