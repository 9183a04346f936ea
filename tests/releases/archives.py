"""Each release's stored workspace, with its videos and what that release said of it."""

import json
import tarfile
from pathlib import Path
from types import SimpleNamespace

FOLDER, SUFFIX = Path(__file__).parent, ".tar.xz"
VERSIONS = sorted(
    (path.name.removesuffix(SUFFIX) for path in FOLDER.glob(f"*{SUFFIX}")),
    key=lambda version: [int(part) for part in version.split(".")],
)


def archive_of(version):
    return FOLDER / f"{version}{SUFFIX}"


def unpack(version, folder):
    with tarfile.open(archive_of(version)) as tar:
        tar.extractall(folder, filter="data")
    said = json.loads((folder / "said.json").read_text())
    return SimpleNamespace(workspace=folder / "workspace", videos=folder / "videos", **said)
