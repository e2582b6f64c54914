"""One rule read from a rule file, with the same rule in C++ as its peer."""

import subprocess

from measuring import Figures, Row, built


def against_cpp() -> Figures:
    compiled, from_file = map(float, subprocess.check_output([built("rule-file-benchmark")]).split())
    return Figures(compiled, from_file, "ms")


ROWS = [Row("rule-file-vs-cpp", 0.5, against_cpp)]
