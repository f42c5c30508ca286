"""Measures the chosen rows and prints them as Markdown tables."""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

from bench import chart, package, scale, table, web
from bench.launcher import Launcher, TrialError
from bench.measure import measure
from bench.racks import Racks
from bench.rows import ROWS
from bench.service import SERVICE_ROWS, Deployments

NAMES = [*ROWS, *SERVICE_ROWS, "web", "python", "scale"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("skills", type=Path, metavar="SKILLS_FOLDER", help="a folder of skill folders")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(NAMES)} (default: all)")
    parser.add_argument("--runs", type=int, default=11, metavar="N", help="runs beside a peer (default: 11)")
    parser.add_argument(
        "--history", type=int, default=100_000, metavar="N", help="runs stored for `web` (default: 100000)"
    )
    parser.add_argument(
        "--size",
        type=scale.sizes,
        action="append",
        metavar="INPUT[=N,…]",
        help=f"what `scale` measures, of {', '.join(scale.SIZES)}; repeatable (default: all)",
    )
    parser.add_argument("--chart", type=Path, metavar="SVG", help="draw the prompt's cost instead")
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.rows if name not in NAMES]:
        parser.error(f"no row is called `{unknown[0]}`; choose from {', '.join(NAMES)}")
    if arguments.runs < 1:
        parser.error("`--runs` must be at least 1")
    if arguments.history < web.FEWEST_RUNS:
        parser.error(f"`--history` must be at least {web.FEWEST_RUNS}")

    with tempfile.TemporaryDirectory(prefix="skillrack-bench-") as scratch:
        launcher = Launcher(Path(scratch))
        racks = Racks(arguments.skills.resolve(), launcher)
        if arguments.chart:
            try:
                arguments.chart.write_text(chart.draw(chart.measure(racks)))
            except TrialError as error:
                sys.exit(f"error: {error}")
            return
        chosen, deployments = arguments.rows or NAMES, Deployments(racks)
        compared = [name for name in chosen if name in ROWS]
        service_rows = dict(SERVICE_ROWS)
        service_rows["web"] = partial(web.pages, runs=arguments.history)
        service_rows["python"] = lambda _: package.figures(racks, arguments.runs)
        served = [name for name in chosen if name in service_rows]
        try:
            if compared:
                print(table.HEADER, flush=True)
            for name in compared:
                row = ROWS[name](racks)
                print(table.line(row, measure(row, launcher, arguments.runs)), flush=True)
            if served:
                print(f"\n{table.FIGURE_HEADER}" if compared else table.FIGURE_HEADER, flush=True)
            for name in served:
                for figure in list(service_rows[name](deployments)):
                    print(table.figure_line(figure), flush=True)
            if (name := "scale") in chosen:
                for line in scale.lines(dict(arguments.size or scale.SIZES), launcher.scratch):
                    print(line, flush=True)
        except TrialError as error:
            sys.exit(f"error: {name}: {error}")


if __name__ == "__main__":
    main()
