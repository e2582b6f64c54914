"""Lowering all of transformers to A-normal form, against parsing it and building its graphs."""

import statistics
import subprocess

from measuring import Figures, Row, built, package_folder


def against_building() -> Figures:
    arguments = [built("bench-anf"), package_folder("transformers")]
    rounds = [subprocess.run(arguments, capture_output=True, check=True).stdout.split() for _ in range(5)]
    building, lowering = (statistics.median(float(each[side]) for each in rounds) for side in (0, 1))
    return Figures(building, lowering, "ms")


ROWS = [Row("anf-vs-building", 1, against_building)]
