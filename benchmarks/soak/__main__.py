"""Fetches what the soak needs, and then runs it in namespaces that reach no network."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from benchmarks import soak
from benchmarks.soak.isolation import isolated
from vlogmine.stack import programs
from vlogmine.workers.machine import prepare_models, require_trainer
from vlogmine_core.errors import SetupError
from vlogmine_core.settings import load_settings
from vlogmine_core.workers import Workers


def fetch() -> None:
    settings = load_settings(Path())
    cache = settings.classifier.cache_dir
    programs.java(cache)
    programs.kafka_classpath(cache)
    programs.conda_program(programs.SEAWEEDFS, "weed", cache)
    with Workers(1) as builder:
        prepare_models(settings, builder, print)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=soak.__doc__)
    parser.add_argument("--minutes", type=float, default=60, help="of ingestion (default: 60)")
    parser.add_argument("--seed", type=int, default=0, help="of the videos and the faults")
    options = parser.parse_args()
    if not 4 <= options.minutes <= 240 or options.seed < 0:
        parser.error("--minutes goes from 4 to 240, and --seed from 0")
    try:
        command = isolated([sys.executable, "-u", "-m", "benchmarks.soak.run"])
        require_trainer()
        fetch()
    except SetupError as error:
        parser.exit(2, f"cannot soak: {error}\n")
    folder = Path(tempfile.mkdtemp(prefix="vlogmine-soak-"))
    with subprocess.Popen([*command, folder, str(options.minutes), str(options.seed)]) as process:
        while process.returncode is None:
            with suppress(KeyboardInterrupt):  # the run hears it too, and saves its logs
                process.wait()
    if process.returncode:
        print(f"The videos, logs and samples are in {folder}")
        return 1
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    sys.exit(main())
