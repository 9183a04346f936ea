import tempfile

from tests.catalog.web.sites import film, served
from vlogmine_core.identity import video_id
from vlogmine_core.storage import keys


def test_clips_play_from_the_bucket_alone(secure_s3, tmp_path, monkeypatch):
    copies = tmp_path / "copies"
    copies.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(copies))
    path = film(tmp_path / "a.mp4")
    whole, key = path.read_bytes(), keys.video(video_id(path), ".mp4")
    with served(tmp_path / "work", store=secure_s3) as site:
        site.store.put(key, whole)
        video = site.add(path, object_key=key)
        path.unlink()
        clip, tail = f"/clips/{video.clips[1]}", {"Range": "bytes=100-"}
        assert clip in site.http.get("/").text
        assert site.http.get(f"{clip}/poster.jpg").content.startswith(b"\xff\xd8")
        assert site.http.get(f"/videos/{video.id}/source", headers=tail).content == whole[100:]
        part = site.http.get(f"{clip}/video.mp4", headers=tail).content
        assert part == site.store.get(keys.preview(video.clips[1]))[100:]
    assert not list(copies.iterdir())
