"""The frames of the dense pass, which follows hands between a clip's usual samples."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import count

from vlogmine_core.stored_pb2 import Sample
from vlogmine_core.times import SECOND
from vlogmine_core.video.reader import TimedFrame, VideoReader
from vlogmine_core.video.samples import sample_frame

FRAME_US = SECOND / 30  # the unit of a forecast's offset
# Every fifth of a second, the usual mid-second among them. With the one extra frame, some two
# of them lie any even number of frames apart, and so can teach a forecast that offset.
FRAMES_OF_A_SECOND = (3, 9, 15, 17, 21, 27)


def dense_samples(
    video: VideoReader, spans: Sequence[tuple[int, int]], on_progress: Callable[[int], None]
) -> Iterator[list[Sample]]:
    """Those of each span. The spans are in order and do not overlap."""
    frames = video.frames()
    current: TimedFrame | None = next(frames)
    for start_us, end_us in spans:
        samples: list[Sample] = []
        # Motion is measured from before, or a forecast would see some of its answer.
        before: deque[TimedFrame] = deque(maxlen=2)
        due_us = _next_due(start_us - 1)
        while current and current.time_us < end_us:
            if current.time_us >= start_us:
                if (reach_us := current.time_us + video.interval_us // 2) >= due_us:
                    samples.append(sample_frame(video, *current, before[0] if before else None))
                    due_us = _next_due(reach_us)
                before.append(current)
            on_progress(current.time_us)
            current = next(frames, None)
        yield samples or [sample_frame(video, *frame) for frame in before][:1]


def _next_due(after_us: int) -> int:
    seconds = count(after_us // SECOND * SECOND, SECOND)
    times = (second + round(n * FRAME_US) for second in seconds for n in FRAMES_OF_A_SECOND)
    return next(time_us for time_us in times if time_us > after_us)
