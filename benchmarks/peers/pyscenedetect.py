"""PySceneDetect's adaptive detector with its defaults, printing `segment --json` records."""

import json
import os
import sys

import cv2
from scenedetect import AdaptiveDetector, detect


def main(paths: list[str]) -> None:
    # Its lowest CPU time: thread pools would shorten the wait, and add to the cost.
    os.environ["OPENCV_FFMPEG_THREADS"] = "1"
    cv2.setNumThreads(1)
    for path in paths:
        scenes = detect(path, AdaptiveDetector(), start_in_scene=True)
        spans = [(start.seconds, end.seconds) for start, end in scenes]
        record = {
            "source": path,
            "transitions": [
                {"kind": "cut", "start_seconds": at, "end_seconds": at} for at, _ in spans[1:]
            ],
            # It has no test for camera motion.
            "segments": [
                {"start_seconds": start, "end_seconds": end, "camera": "static"}
                for start, end in spans
            ],
        }
        print(json.dumps(record))


if __name__ == "__main__":
    main(sys.argv[1:])
