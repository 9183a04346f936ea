"""Why a segment is not a kept clip."""

from enum import StrEnum


class DropReason(StrEnum):
    TOO_SHORT = "too_short"
    MOVING_CAMERA = "moving_camera"
    GRAPHIC = "graphic"
    NO_INTERACTION = "no_interaction"
    REJECTED = "rejected"  # by people
    FLAGGED = "flagged"  # by a person, as adult content
