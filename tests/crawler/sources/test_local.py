import pytest

from vlogmine_core.errors import InputError, SetupError
from vlogmine_crawler.sources import source_for


@pytest.fixture
def files(tmp_path):
    for name in ("a.mp4", "b, c.MOV", "source/d.mp4", "source/e.mp4", "source/notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path


def listed(source, path, text, **fields):
    path.write_text(text, "utf-8")
    return source("list", path, **fields).page("", "")


def test_a_folder_lists_its_videos_and_what_it_cannot_read(source, files):
    (files / "source/gone.mp4").symlink_to("nowhere")
    page = source("folder", files / "source", uploader="ada", licence="cc0").page("", "")
    assert [(one.url, one.fetch, one.uploader, one.licence) for one in page.candidates] == [
        ((files / "source" / name).as_uri(), "file", "ada", "CC0-1.0")
        for name in ("d.mp4", "e.mp4")
    ]
    assert ["gone.mp4: cannot be read" in problem for problem in page.problems] == [True]
    with pytest.raises(InputError, match="cannot be read"):
        source("folder", files / "unmounted").page("", "")
    with pytest.raises(SetupError, match="needs a path"):
        source("folder", "")


def test_a_text_list_holds_files_folders_and_urls(source, files):
    lines = ["\ufeff# mine", "a.mp4", "", "b, c.MOV", "source", "HTTP://LocalHost:1/v.mp4#t=3"]
    lines += ["http://127.0.0.1:1/watch/7", "s3://bucket/a b.mp4", (files / "a.mp4").as_uri()]
    page = listed(source, files / "list.txt", "\r\n".join(lines))
    assert page.problems == []
    assert {one.url.replace(files.as_uri(), ""): one.fetch for one in page.candidates} == {
        "/a.mp4": "file",
        "/b%2C%20c.MOV": "file",
        "/source/d.mp4": "file",
        "/source/e.mp4": "file",
        "http://localhost:1/v.mp4": "http",
        "http://127.0.0.1:1/watch/7": "ytdlp",
        "s3://bucket/a b.mp4": "s3",
    }
    assert source("list", files / "list.txt").hosts() == ["127.0.0.1", "localhost"]


def test_a_table_says_who_made_each_and_a_files_row_beats_its_folders(source, files):
    text = "My clips\n\nTitle;Path;License;Uploader\n;source;;ada\n=1+1;source/e.mp4;CC BY 4.0;bo\n"
    page = listed(source, files / "list.csv", text + ";a.mp4", uploader="anyone")
    assert {one.url[-5:]: (one.uploader, one.licence, one.title) for one in page.candidates} == {
        "d.mp4": ("ada", "", ""),
        "e.mp4": ("bo", "CC-BY-4.0", "=1+1"),
        "a.mp4": ("anyone", "", ""),
    }


def test_a_bad_row_costs_only_itself(source, files):
    rows = ["gone.mp4,", ",ada", "ftp://127.0.0.1/a.mp4,", "http://me:sesame@127.0.0.1/a.mp4,"]
    rows += ["https://youtu.be/abcdefghijk,", "a.mp4,"]
    page = listed(source, files / "list.csv", "\n".join(["url,uploader", *rows]))
    assert [one.url for one in page.candidates] == [(files / "a.mp4").as_uri()]
    causes = ["cannot be read", "names no file", "not an http", "password", "YouTube is off"]
    for number, (problem, cause) in enumerate(zip(page.problems, causes, strict=True), 2):
        assert problem.startswith(f"list.csv, line {number}: ")
        assert cause in problem
        assert "sesame" not in problem


def test_every_spelling_of_a_youtube_video_is_one_candidate(source, files):
    urls = ["youtu.be/abcdefghijk?t=1", "m.youtube.com/watch?list=PL1&v=abcdefghijk"]
    urls += ["www.youtube.com./shorts/abcdefghijk", "youtube-nocookie.com/embed/abcdefghijk"]
    page = listed(source, files / "l.txt", "\n".join(f"https://{u}" for u in urls), youtube=True)
    assert [one.url for one in page.candidates] == ["https://www.youtube.com/watch?v=abcdefghijk"]
    assert page.problems == []


def test_several_columns_need_a_header(source, files):
    assert len(listed(source, files / "one.csv", 'a.mp4\n"b, c.MOV"\n').candidates) == 2
    with pytest.raises(InputError, match="line 1 has several cells"):
        listed(source, files / "two.csv", "a.mp4,ada\n")


def test_an_empty_list_says_so(source, files):
    assert listed(source, files / "none.csv", "url\n").problems == ["none.csv lists nothing"]


def test_what_a_typed_input_is(files):
    (files / "takes.txt").mkdir()
    texts = ["HTTPS://x.test/a.mp4", "s3://b/p", "My.CSV", "a.mp4", "source", f"{files}/takes.txt"]
    kinds = [own and own.kind for own in map(source_for, texts)]
    assert kinds == ["ytdlp", "s3", "list", None, None, None]
