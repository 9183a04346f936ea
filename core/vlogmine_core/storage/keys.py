"""Where each thing lies in the store. Keys are made of ids alone, never of users' text."""

import hashlib

MANIFESTS = "manifests/"
SOURCES = "sources/"
VIDEOS = "videos/"
ANNOTATIONS = "annotations/"
CLASSES = "models/classes/"
VERSIONS = "models/versions/"
LINEAGES = "models/lineages/"
FINGERPRINTS = "fingerprints/"
ERASURES = "erasures/unfinished/"
BARS = "erasures/bars/"


def digest(name: str) -> str:
    return hashlib.sha256(name.encode(errors="backslashreplace")).hexdigest()[:32]


def manifest(video_id: str) -> str:
    return f"{MANIFESTS}{video_id}.pb"


def video(video_id: str, suffix: str = "") -> str:
    return f"{VIDEOS}{video_id}{suffix}"


def source(url: str) -> str:
    return place(digest(url))


def place(url_digest: str) -> str:
    """The key of a Source whose URL is known only by its hash."""
    return f"{SOURCES}{url_digest}.pb"


def candidate(url_digest: str) -> str:
    """Thumbnails, until the download gives the video its id."""
    return f"candidates/{url_digest}.samples.pb"


def barred_video(video_id: str) -> str:
    return f"{BARS}video-{digest(video_id)}.pb"


def barred_place(url_digest: str) -> str:
    return f"{BARS}place-{url_digest}.pb"


def barred_uploader(name_digest: str) -> str:
    return f"{BARS}uploader-{name_digest}.pb"


def annotations(video_id: str) -> str:
    """The start of the key of each batch of a video's annotations."""
    return f"{ANNOTATIONS}{video_id}/"


def examples(video_id: str) -> str:
    return f"examples/{video_id}/"


def example(video_id: str, start_us: int, end_us: int) -> str:
    """The Samples of an annotated range."""
    return f"{examples(video_id)}{start_us}-{end_us}.samples.pb"


def thumbnails(video_id: str) -> str:
    return f"thumbnails/{video_id}.samples.pb"


def custom_class(head: str, name: str) -> str:
    return f"{CLASSES}{head}/{hashlib.sha256(name.encode()).hexdigest()[:16]}.pb"


def numbered(prefix: str, number: int) -> str:
    return f"{prefix}{number:08d}.pb"


def model_file(sha256: str) -> str:
    return f"models/files/{sha256}"


def clips(video_id: str) -> str:
    return f"clips/{video_id}/"


def clip(clip_id: str) -> str:
    """The start of the key of each object of a clip."""
    video_id, _, span = clip_id.rpartition("_")
    return f"{clips(video_id)}{span}."


def samples(clip_id: str) -> str:
    return f"{clip(clip_id)}samples.pb"


def features(clip_id: str) -> str:
    return f"{clip(clip_id)}features"


def dense_samples(clip_id: str) -> str:
    return f"{clip(clip_id)}dense.samples.pb"


def dense_features(clip_id: str) -> str:
    return f"{clip(clip_id)}dense.features"


def labels(clip_id: str) -> str:
    return f"{clip(clip_id)}labels.pb"


def poster(clip_id: str) -> str:
    return f"{clip(clip_id)}poster.jpg"


def preview(clip_id: str) -> str:
    return f"{clip(clip_id)}preview.mp4"
