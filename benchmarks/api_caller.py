"""A user's program that calls the Python API: `segment|mine WORKSPACE VIDEO...`."""

import json
import sys

import psutil

import vlogmine


def main(function: str, workspace: str, *videos: str) -> None:
    if function == "segment":
        for video in videos:
            print(json.dumps(vlogmine.segment(video, workspace)))
    elif failures := vlogmine.mine(videos, workspace, classifier={"device": "cpu"}).failures:
        sys.exit(f"failed: {failures}")
    # The API keeps its worker for the next call. Its time counts only once it is waited for.
    for worker in psutil.Process().children():
        worker.kill()
        worker.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
