"""The few parts of H.264's syntax that joining two streams takes (ITU-T H.264, ISO 14496-15)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

IDR, SPS, PPS = 5, 7, 8  # kinds of NAL unit; those up to IDR hold a picture
LENGTH_BYTES = 4
SPS_IDS = range(32)
HIGH_PROFILE = 100
CHROMA_420_8_BIT = bytes([0xFD, 0xF8, 0xF8, 0])


def kind_of(unit: bytes | memoryview) -> int:
    return unit[0] & 0x1F


def units_in_sample(sample: memoryview) -> Iterator[memoryview]:
    """As MP4 and Matroska hold them: each after its length."""
    at = 0
    while at + LENGTH_BYTES < len(sample):
        start = at + LENGTH_BYTES
        at = start + int.from_bytes(sample[at:start])
        if at > start:
            yield sample[start:at]


def units_in_stream(stream: bytes) -> list[bytes]:
    """As an encoder writes them: each after a start code."""
    return [unit.rstrip(b"\0") for unit in stream.split(b"\0\0\1")[1:]]


def sample_of(units: Iterable[bytes]) -> bytes:
    return b"".join(len(unit).to_bytes(LENGTH_BYTES) + unit for unit in units)


@dataclass(frozen=True)
class ParameterSets:
    """A stream's SPS and PPS units. A frame names the pair that it needs by its id."""

    units: tuple[bytes, ...] = ()

    @classmethod
    def from_record(cls, record: bytes) -> Self | None:
        """From an `avcC` record. None if it is none, or if its stream has shorter lengths."""
        if len(record) < 7 or record[0] != 1 or record[4] & 3 != LENGTH_BYTES - 1:
            return None
        units, at = [], 5
        for kind, count_mask in ((SPS, 0x1F), (PPS, 0xFF)):
            count = int.from_bytes(record[at : at + 1]) & count_mask
            at += 1
            for _ in range(count):
                start = at + 2
                at = start + int.from_bytes(record[at:start])
                unit = record[start:at]
                if at > len(record) or len(unit) <= _id_offset(kind) or kind_of(unit) != kind:
                    return None
                units.append(unit)
            if not count:
                return None
        return cls(tuple(units))

    def unused_id(self) -> int | None:
        used = {_id_of(unit) for unit in self.units}
        return next((number for number in SPS_IDS if number not in used), None)

    def joined(self, units: Iterable[bytes]) -> "ParameterSets":
        return ParameterSets(tuple(dict.fromkeys([*self.units, *units])))

    def record(self) -> bytes:
        """The `avcC` record, which must promise a decoder enough for each of the sets."""
        sequences, pictures = ([u for u in self.units if kind_of(u) == k] for k in (SPS, PPS))
        profile, level = (max(unit[at] for unit in sequences) for at in (1, 3))
        constraints = 0xFF
        for unit in sequences:
            constraints &= unit[2]
        record = bytes([1, profile, constraints, level, 0xFC | LENGTH_BYTES - 1])
        for count_bits, units in ((0xE0, sequences), (0, pictures)):
            record += bytes([count_bits | len(units)])
            record += b"".join(len(unit).to_bytes(2) + unit for unit in units)
        return record + (CHROMA_420_8_BIT if profile >= HIGH_PROFILE else b"")


def _id_offset(kind: int) -> int:
    return 4 if kind == SPS else 1


def _id_of(unit: bytes) -> int:
    """An Exp-Golomb code: as many zeros as there are digits after the leading one."""
    bits = int.from_bytes(unit[_id_offset(kind_of(unit)) :][:3].ljust(3, b"\0"))
    zeros = 24 - bits.bit_length()
    return (bits >> max(0, 23 - 2 * zeros)) - 1
