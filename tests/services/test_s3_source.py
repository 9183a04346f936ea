import io
import uuid

import pytest

from vlogmine_core.errors import InputError, SetupError
from vlogmine_core.settings import Settings
from vlogmine_core.settings.sources import SourceSettings
from vlogmine_core.storage.s3_store import S3Store
from vlogmine_crawler.sources import open_source, s3, source_for
from vlogmine_crawler.sources.source import UnavailableError


def test_a_prefix_is_listed_in_pages_and_its_objects_are_copied(site, monkeypatch):
    monkeypatch.setattr(s3, "PAGE_SIZE", 2)
    for name in ("AWS_ENDPOINT_URL", "AWS_ACCESS_KEY_ID"):
        monkeypatch.delenv(name, raising=False)
    server = site.store.model_copy(update={"bucket": uuid.uuid4().hex})
    videos = ["in/a #1?%20.mp4", "in/sub/é+.MOV", "in/z.mp4"]
    for key in [*videos, "in/._a.mp4", "in/notes.txt", "in-private/b.mp4"]:
        S3Store(server).put(key, key.encode())
    root = f"s3://{server.bucket}"
    access = {"endpoint": server.endpoint, "access_key": server.access_key, "key": "sesame"}
    own = SourceSettings(kind="s3", location=f"{root}/in", **access)
    settings = Settings(crawler={"sources": {"own": own}})

    def listed(own, settings=settings):
        source, cursor, urls = open_source(own, settings, None), "", []
        while cursor is not None:
            page = source.page("", cursor)
            cursor, urls = page.cursor, urls + [one.url for one in page.candidates]
        return urls

    def copied(url, settings=settings):
        file, shares = io.BytesIO(), []
        s3.copy_object(url, file, settings, shares.append)
        assert shares[-1] == 1
        return file.getvalue().decode()

    assert [copied(url) for url in listed(own)] == videos
    assert listed(source_for(f"{root}/in/sub/")) == [f"{root}/{videos[1]}"]
    on_store = Settings(store=site.store)
    whole = {copied(url, on_store) for url in listed(source_for(root), on_store)}
    assert whole == {*videos, "in-private/b.mp4"}

    with pytest.raises(UnavailableError, match="deleted"):
        copied(f"{root}/in/gone.mp4")
    with pytest.raises(InputError, match="max_download_gb"):
        copied(f"{root}/in/z.mp4", Settings(store=site.store, crawler={"max_download_gb": 1e-9}))
    with pytest.raises(InputError, match="NoSuchBucket"):
        listed(source_for("s3://mistyped/"), on_store)
    with pytest.raises(InputError, match=r"refused: SignatureDoesNotMatch$"):
        listed(SourceSettings(kind="s3", location=root, **access | {"key": "wrong"}))
    with pytest.raises(SetupError, match="needs a server"):
        listed(source_for(root), Settings())
