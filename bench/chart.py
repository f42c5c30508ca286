"""Draws what a prompt costs as the rack grows, as an SVG that suits light and dark pages."""

import json
import math
from dataclasses import dataclass

from bench.launcher import TrialError
from bench.racks import Rack, Racks
from bench.rows import QUERY, skillrack

# Close together where the default budget runs out.
SIZES = [10, 20, 50, 80, 100, 120, 150, 200, 500, 1000, 2000, 5000]
NO_BUDGET = str(10**9)

WIDTH, HEIGHT = 720, 340
LEFT, RIGHT, TOP, BOTTOM = 80, 520, 40, 290
GREY, ORANGE, BLUE = "#747d87", "#c8601a", "#2b7de9"

# Skills, and tokens.
Point = tuple[int, int]


@dataclass(frozen=True)
class Series:
    label: str
    colour: str
    points: list[Point]
    dashes: str = "none"


@dataclass(frozen=True)
class LogAxis:
    low: float
    high: float
    start: float
    end: float

    def place(self, value: float) -> int:
        return round(self.start + (self.end - self.start) * math.log(value / self.low, self.high / self.low))

    def ticks(self) -> list[int]:
        return [10**power for power in range(10) if self.low <= 10**power <= self.high]


def measure(racks: Racks) -> list[Series]:
    samples = [racks.sample(size) for size in SIZES if size < len(racks.whole.names)]
    if not samples:
        raise TrialError(f"A chart needs more than {SIZES[0]} skills")

    def tokens(rack: Rack, *arguments: str) -> int:
        _, output = racks.launcher.run(skillrack(rack, "prompt", "--json", *arguments))
        return int(json.loads(output)["tokens"])

    def points(*arguments: str) -> list[Point]:
        return [(len(rack.names), tokens(rack, *arguments)) for rack in [*samples, racks.whole]]

    return [
        Series("Listing every skill", ORANGE, points("--budget", NO_BUDGET)),
        Series("skillrack, with candidates", BLUE, points(QUERY)),
        Series("Its system prompt alone", BLUE, points(), dashes="5 4"),
    ]


def text(x: int, y: int, content: str, anchor: str = "start", colour: str = GREY) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{content}</text>'


def grid_line(path: str) -> str:
    return f'<path d="{path}" stroke="{GREY}" stroke-opacity=".25"/>'


def draw(chart: list[Series]) -> str:
    sizes, costs = zip(*(point for series in chart for point in series.points), strict=True)
    across = LogAxis(min(sizes), max(sizes), LEFT, RIGHT)
    lowest, highest = math.floor(math.log10(min(costs))), math.ceil(math.log10(max(costs)))
    up = LogAxis(10**lowest, 10**highest, BOTTOM, TOP)

    parts = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
            f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13">'
        ),
        "<title>Prompt tokens against the number of skills</title>",
        text(LEFT, TOP - 18, "Prompt tokens spent on skills (both scales are logarithmic)"),
        text((LEFT + RIGHT) // 2, BOTTOM + 42, "Skills in the rack", "middle"),
    ]
    for tick in across.ticks():
        x = across.place(tick)
        parts += [grid_line(f"M{x} {TOP}V{BOTTOM}"), text(x, BOTTOM + 20, f"{tick:,}", "middle")]
    for tick in up.ticks():
        y = up.place(tick)
        parts += [grid_line(f"M{LEFT} {y}H{RIGHT}"), text(LEFT - 8, y + 4, f"{tick:,}", "end")]
    for series in chart:
        corners = " ".join(f"{across.place(size)},{up.place(cost)}" for size, cost in series.points)
        last = series.points[-1][1]
        parts += [
            (
                f'<polyline points="{corners}" fill="none" stroke="{series.colour}" stroke-width="2.5" '
                f'stroke-linejoin="round" stroke-dasharray="{series.dashes}"/>'
            ),
            text(RIGHT + 10, up.place(last) - 3, series.label, colour=series.colour),
            text(RIGHT + 10, up.place(last) + 13, f"{last:,} tokens", colour=series.colour),
        ]
    return "\n".join([*parts, "</svg>\n"])
