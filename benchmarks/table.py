"""Measures graft against its peers. A ratio is peer / graft, so higher is better."""

import argparse
import importlib
import json
import multiprocessing
from pathlib import Path

from measuring import Figures, Row


def all_rows() -> dict[str, Row]:
    """Each rows_*.py beside this file has a list ROWS."""
    modules = (importlib.import_module(path.stem) for path in sorted(Path(__file__).parent.glob("rows_*.py")))
    return {row.name: row for module in modules for row in module.ROWS}


def measure(name: str) -> Figures:
    return all_rows()[name].measure()


def main() -> None:
    rows = all_rows()
    parser = argparse.ArgumentParser(prog="benchmarks/run", description=__doc__)
    parser.add_argument("--json", type=Path, metavar="FILE", help='also write {"NAME": ratio}')
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"rows to run; all by default: {', '.join(rows)}")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in rows]:
        parser.error(f"no such row: {', '.join(unknown)}")

    ratios = {}
    print(f"{'row':28} {'peer':>10} {'graft':>10} {'unit':10} {'ratio':>7} {'target':>7}")
    for name in arguments.names or rows:
        # A process for each row keeps the peers apart: MindSpore cannot be imported after onnx.
        with multiprocessing.Pool(1) as process:
            figures, target = process.apply(measure, [name]), rows[name].target
        ratio = ratios[name] = figures.peer / figures.graft
        line = f"{name:28} {figures.peer:10.2f} {figures.graft:10.2f} {figures.unit:10} {ratio:7.2f} {target:7g}"
        print(line + ("  missed" if ratio < target else ""), flush=True)
    if arguments.json:
        arguments.json.write_text(json.dumps(ratios, indent=2) + "\n")


if __name__ == "__main__":
    main()
