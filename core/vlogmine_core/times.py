"""Times are whole microseconds inside and seconds outside."""

SECOND = 1_000_000
INSTANT_US = SECOND // 10  # a sample this near stands for an instant


def to_us(seconds: float) -> int:
    return round(seconds * SECOND)


def to_seconds(time_us: int) -> float:
    return time_us / SECOND


def clock(seconds: float) -> str:
    """As a player shows it: 1:05, or 2:01:05."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
