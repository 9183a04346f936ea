"""PySceneDetect's adaptive detector with its defaults, printing `segment --json` records."""

import argparse
import json
import os

import cv2
from scenedetect import AdaptiveDetector, detect


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+")
    parser.add_argument("--threads", action="store_true", help="leave OpenCV its thread pools")
    options = parser.parse_args()
    if not options.threads:  # they shorten the wait, and add to the CPU time
        os.environ["OPENCV_FFMPEG_THREADS"] = "1"
        cv2.setNumThreads(1)
    for path in options.videos:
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
    main()
