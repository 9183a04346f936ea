"""Measures each part of vlogmine beside its peer, and prints one table."""

import argparse
import json
import os
import shutil
import sys
import time
import traceback
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from benchmarks import table
from benchmarks.rows import Bench, Row, Skipped
from vlogmine.mining.inputs import find_files
from vlogmine_core.errors import SetupError

# Each is a module of benchmarks/parts. They run in this order.
PARTS = (
    "start",
    "segment",
    "mine",
    "label",
    "encoder",
    "grpc",
    "cuda",
    "services",
    "export",
    "catalog",
    "learning",
)


def rows_of(name: str, bench: Bench) -> Iterator[Row]:
    if name == "cuda" and not shutil.which("nvidia-smi"):
        raise Skipped("there is no NVIDIA GPU here, so the CUDA path is unmeasured")
    yield from import_module(f"benchmarks.parts.{name}").run(bench)


def run(names: list[str], bench: Bench) -> bool:
    """False if a part failed. The results are written after each row, so none is lost."""
    rows: list[Row] = []
    skipped: dict[str, str] = {}
    failed: dict[str, str] = {}

    def write() -> None:
        results = {"rows": [*map(table.record, rows)], "skipped": skipped, "failed": failed}
        (bench.out / "results.json").write_text(json.dumps(results, indent=1))
        (bench.out / "results.md").write_text(table.markdown(rows) + "\n")

    for name in names:
        print(f"{name}:", flush=True)
        started = time.monotonic()
        try:
            for row in rows_of(name, bench):
                rows.append(row)
                print(table.line(row), flush=True)
                write()
        except Skipped as reason:
            skipped[name] = str(reason)
        except Exception as error:
            traceback.print_exc()
            failed[name] = f"{type(error).__name__}: {error}"
        write()
        print(f"{name} took {time.monotonic() - started:.0f} s\n", flush=True)

    print(table.markdown(rows), end="\n\n")
    for name, why in skipped.items():
        print(f"Skipped in `{name}`: {why}.")
    for name, why in failed.items():
        print(f"Failed in `{name}`: {why}")
    print(f"This table, as JSON too, and each program's records are in {bench.out}.")
    return not failed


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--videos", help="a video or a folder (default: the test vlogs)")
    parser.add_argument("--sift", action="store_true", help="also run the VLOG paper's procedure")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part is named {', '.join(unknown)}; choose from {', '.join(PARTS)}")
    data = Path(os.environ.get("VLOGMINE_TEST_DATA", "../shared/data")).resolve()
    try:
        videos = [file.resolve() for file in find_files([options.videos or data / "vlogs"]).files]
    except SetupError as error:
        parser.error(f"{error}. Name your own videos: make bench VIDEOS=folder")
    # Or an editable install would compile its source at every start.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    out = Path("build/bench").resolve()
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    bench = Bench(data, videos, out.with_name("bench-inputs"), out, options.sift)
    sys.exit(not run(options.parts or list(PARTS), bench))


if __name__ == "__main__":
    main()
