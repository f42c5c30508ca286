"""Writes results as Markdown."""

from bench.measure import Figure, Result, Row

HEADER = """\
| Work | skillrack | Beside | Its time | Floor | Ratio | Target | Our memory | Its memory |
| --- | ---: | --- | ---: | ---: | --- | --- | ---: | ---: |"""

FIGURE_HEADER = """\
| Work | skillrack | Target | Notes |
| --- | ---: | --- | --- |"""


def line(row: Row, results: list[Result]) -> str:
    ours, peer, *floor = results
    speedup = peer.seconds / ours.seconds
    cells = [
        row.work,
        milliseconds(ours),
        row.peer_name,
        milliseconds(peer),
        milliseconds(floor[0]) if floor else "",
        f"{1 / speedup:.2f}× its time" if row.at_most or speedup < 1 else f"{speedup:.1f}× faster",
        targets(row, speedup, ours.megabytes),
        f"{ours.megabytes:.0f} MB",
        f"{peer.megabytes:.0f} MB",
    ]
    return f"| {' | '.join(cells)} |"


def milliseconds(result: Result) -> str:
    value = result.seconds * 1000
    return f"{value:.2f} ms" if value < 10 else f"{value:,.0f} ms"


def targets(row: Row, speedup: float, megabytes: float) -> str:
    met = {}
    if row.faster:
        met[f"{row.faster:g}× faster"] = speedup >= row.faster
    if row.at_most:
        met[f"at most {row.at_most:g}×"] = 1 / speedup <= row.at_most
    if row.megabytes:
        met[f"under {row.megabytes:g} MB"] = megabytes < row.megabytes
    return "; ".join(verdict(target, is_met) for target, is_met in met.items())


def figure_line(figure: Figure) -> str:
    return f"| {figure.work} | {figure.value} | {verdict(figure.target, figure.is_met)} | {figure.note} |"


def verdict(target: str, is_met: bool) -> str:
    return f"{target}: {'met' if is_met else '**missed**'}" if target else ""
