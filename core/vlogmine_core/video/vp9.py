"""Turns off VP9's loop filter, for which FFmpeg has no option, in the headers of its frames.

The layout is that of the VP9 specification, section 6.2 and annex B.
"""

MAX_UNFILTERED_FRAMES = 160  # after a keyframe; the errors add up until the next one
HEADER_BYTES = 16  # the filter's level lies within these
LEVEL_BITS = 6


def skip_loop_filter(packet: memoryview) -> None:
    """Changes the packet in place."""
    start = 0
    for size in _frame_sizes(packet):
        header = packet[start : start + min(size, HEADER_BYTES)]
        if len(header) == HEADER_BYTES:
            bits = f"{int.from_bytes(header):0{8 * HEADER_BYTES}b}"
            if at := _level_place(bits):
                unfiltered = bits[:at] + "0" * LEVEL_BITS + bits[at + LEVEL_BITS :]
                header[:] = int(unfiltered, 2).to_bytes(HEADER_BYTES)
        start += size


def _frame_sizes(packet: memoryview) -> list[int]:
    """A packet with hidden frames ends in an index of them, between two equal marks."""
    mark = packet[-1] if packet else 0
    width, count = (mark >> 3 & 3) + 1, (mark & 7) + 1
    index = packet[-2 - width * count : -1]
    if mark >> 5 != 0b110 or len(index) != 1 + width * count or index[0] != mark:
        return [len(packet)]
    return [int.from_bytes(index[at : at + width], "little") for at in range(1, len(index), width)]


def _level_place(bits: str) -> int | None:
    """Only in a predicted frame of the size of its first reference: nearly all are such."""
    marker, profile = bits[:2], bits[2:4]
    repeat, predicted, shown, resilient = list(bits[4:8])
    if marker != "10" or profile == "11" or repeat + predicted + resilient != "010":
        return None
    at = 8
    if shown == "0":
        if bits[at] == "1":  # intra only
            return None
        at += 1
    at += 2 + 8 + 3 * 4  # which contexts are reset, and which frames replaced and referred to
    if bits[at : at + 2] != "10":  # another size
        return None
    at += 3  # with the precision of motion
    at += 1 if bits[at] == "1" else 3  # the interpolation filter
    return at + 4  # how contexts are kept
