"""Stores a workspace of this release, which all later ones must open. It runs on Linux.

    python -m tests.releases.make VERSION

When a release stores something new, add it to `fill`. Never make a released archive again.
"""

import argparse
import json
import os
import subprocess
import tarfile
import tempfile
from pathlib import Path

import cv2
import numpy as np

from deploy.tools import tool
from tests.catalog.review.desks import Person, client_of, workspace_at
from tests.command_line import VLOGMINE, parse_lines
from tests.crawler.site import item, publish
from tests.releases.archives import archive_of
from tests.rooms import TINTS
from tests.videos import backdrop, write_video
from tests.web import serving
from vlogmine_core.identity import split_of
from vlogmine_core.settings import ClassifierSettings

PROJECT = Path(__file__).resolve().parents[2]
CACHE = ClassifierSettings().cache_dir
FPS, FRAMES = 10, 22  # of a shot
SCENES = {"train": ("kitchen", "bathroom") * 3, "validation": ("kitchen",)}
# No generated video shows hands at work.
SETTINGS = "workers = 1\n\n[classifier]\nmin_interaction = 0\n"


class Release:
    """Runs its commands where /videos, /workspace and /cache stand for this machine's folders."""

    def __init__(self, folder, code):
        self.folder, self.videos, self.workspace = folder, folder / "videos", folder / "workspace"
        self.videos.mkdir()
        self.workspace.mkdir()
        mounts = {path: path for path in Path("/").iterdir() if path.exists()}
        mounts |= {Path("/videos"): self.videos, Path("/workspace"): self.workspace}
        mounts |= {Path("/cache"): CACHE.parent}
        self._command = [tool("bwrap")]
        for inside, outside in mounts.items():
            self._command += ["--dev-bind", outside, inside]
        self._command += ["--chdir", "/videos", *VLOGMINE]
        packages = [code / "cli", code / "core", *(code / "services").iterdir()]
        self._env = {k: v for k, v in os.environ.items() if not k.startswith("VLOGMINE_")} | {
            "PYTHONPATH": os.pathsep.join(map(str, packages)),
            "XDG_CACHE_HOME": "/cache",
            "VLOGMINE_WORKSPACE": "/workspace",
        }

    def __call__(self, *arguments, expect=0, **env):
        command = [*self._command, *arguments]
        done = subprocess.run(command, env=self._env | env, stdout=subprocess.PIPE, text=True)
        assert done.returncode == expect, done.stdout
        return done.stdout


def write_film(path, seed, scenes):
    """So little moves that one frame of a shot is encoded: features are most of an archive."""

    def pictures():
        for at, scene in enumerate(scenes):
            room = (backdrop(10 * seed + at, 160, 90) * TINTS[scene]).astype(np.uint8)
            for frame in range(FRAMES):
                yield cv2.circle(room.copy(), (60 + frame % 2, 45), 9, (225, 170, 140), -1)

    return write_video(path, pictures(), FPS)


def fill(vlogmine, has_reviews):
    """Release 0.1.0 had no reviews, erasures, boxes or dense pass."""
    videos, workspace = vlogmine.videos, vlogmine.workspace
    (workspace / "settings.toml").write_text(SETTINGS)
    rows = ["source,start_seconds,end_seconds,annotator,task,label"]
    for seed, (split, scenes) in enumerate(SCENES.items()):
        write_film(videos / f"{split}.mp4", seed, scenes)
        uploader = next(name for n in range(99) if split_of(name := f"channel-{n}") == split)
        (videos / f"{split}.info.json").write_text(json.dumps({"uploader_id": uploader}))
        rows += (
            f"{split}.mp4,{at * FRAMES / FPS:.1f},{(at + 1) * FRAMES / FPS:.1f},w1,scene,{scene}"
            for at, scene in enumerate(scenes)
        )
    (videos / "broken.mp4").write_text("no video")
    if has_reviews:
        write_film(videos / "forgotten.mp4", 2, ["kitchen"])
        rows.append("validation.mp4,0.5,,w1,hands,0.3 0.4 0.45 0.6 touching")
    vlogmine("mine", ".", "--label-all", expect=1)
    (videos / "answers.csv").write_text("\n".join(rows))
    vlogmine("import", "answers.csv")
    vlogmine("train", "--head", "scene")
    vlogmine("models", "promote", "1")

    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch, "web")) as web:
        write_film(web.folder / "a.mp4", 3, ["bathroom"])
        cv2.imwrite(web.folder / "a.jpg", backdrop(30, 160, 90))
        feed = publish(web, item(web, "a.mp4", "a.jpg"), item(web, "gone.mp4"))
        crawler = {
            "min_thumbnail_score": 0,
            "sources": {"feed": {"kind": "feed", "location": feed}},
        }
        vlogmine("crawl", VLOGMINE_CRAWLER=json.dumps(crawler))

    if has_reviews:
        vlogmine("mine", "validation.mp4", "--dense", "--anticipate")
        vlogmine("forget", "forgotten.mp4")
        review(workspace, parse_lines(vlogmine("export", "--to", "-")))
    vlogmine("reindex")


def review(workspace, clips):
    with workspace_at(workspace) as place, client_of(place) as client:
        person = Person(client, "w2")
        person.answer(clips[0]["clip_id"])  # which rejects it
        person.post("undo", person.answer(clips[1]["clip_id"]))


def note_answers(vlogmine):
    """What this release itself says of the workspace."""
    said = {
        "status": json.loads(vlogmine("status", "--json")),
        "models": json.loads(vlogmine("models", "--json")),
        "clips": parse_lines(vlogmine("export", "--all", "--to", "-")),
    }
    (vlogmine.folder / "said.json").write_text(json.dumps(said))


def pack(folder, archive):
    def anonymous(member):
        return member.replace(uid=0, gid=0, uname="", gname="", mtime=int(member.mtime), deep=False)

    traces = [os.fsencode(path) + b"/" for path in (Path.home(), PROJECT, folder)]
    files = sorted((path for path in folder.rglob("*") if path.is_file()), key=_kind)
    for path in files:
        assert not any(trace in path.read_bytes() for trace in traces), f"{path} names this machine"
    with tarfile.open(archive, "w:xz", preset=9) as tar:
        for path in files:
            tar.add(path, path.relative_to(folder), filter=anonymous)


def _kind(path):
    return path.suffix, path


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("version")
    parser.add_argument("--code", type=Path, default=PROJECT, help="A clone of that release.")
    options = parser.parse_args()
    archive = archive_of(options.version)
    with tempfile.TemporaryDirectory() as folder:
        vlogmine = Release(Path(folder), options.code.resolve())
        fill(vlogmine, has_reviews=options.version != "0.1.0")
        note_answers(vlogmine)
        pack(Path(folder), archive)
    print(f"Wrote {archive}, {archive.stat().st_size // 1000} KB.")


if __name__ == "__main__":
    main()
