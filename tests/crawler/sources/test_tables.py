import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlogmine_core.errors import InputError
from vlogmine_core.tables import NoHeaderError, read_table

ROWS = [{"url": "a,1.mp4", "up_loader": "Åsa"}, {"url": "b.mp4", "up_loader": ""}]


def read(folder, content):
    path = folder / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_table(path, [{"url", "path"}]))


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('url,up_loader\n"a,1.mp4",Åsa\nb.mp4,\n', [2, 3]),
        ("\ufeffURL ; Up Loader;\r\na,1.mp4 ; Åsa;\r\n;;\r\n\r\nb.mp4\r\n", [2, 5]),
        ("Up-Loader\turl\rÅsa\ta,1.mp4\r\tb.mp4", [2, 3]),
        ("sep=|\nurl|up_loader\na,1.mp4|Åsa\nb.mp4|\n", [3, 4]),
        ('"5 inch clips;\n\nurl;up_loader\na,1.mp4;Åsa\nURL;up_loader\nb.mp4;\n', [4, 6]),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, lines):
    assert read(tmp_path, text) == list(zip(lines, ROWS, strict=True))


def test_one_column_keeps_its_commas_and_a_cell_may_be_long(tmp_path):
    long = "x" * 500_000
    assert read(tmp_path, f'path\na,b;c\n"two\nlines"\n{long}') == [
        (2, {"path": "a,b;c"}),
        (3, {"path": "two\nlines"}),
        (5, {"path": long}),
    ]


@pytest.mark.parametrize(
    ("content", "kind", "cause"),
    [
        ("name,age\n", NoHeaderError, "no header row with these columns: path or url"),
        ("", NoHeaderError, "no header"),
        ("url,x\na,1,5\n", InputError, "line 2: more cells"),
        ('url,x\na,"open\nb,c\n', InputError, "line 2: a quotation mark"),
        ("url,URL\n", InputError, "two columns are 'url'"),
        ("url\né".encode("latin-1"), InputError, "not UTF-8"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(tmp_path, content, kind, cause):
    with pytest.raises(kind, match=cause):
        read(tmp_path, content)


@given(st.lists(st.text('ab ,;\t"\né', max_size=6), max_size=5), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(tmp_path_factory, titles, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        rows = [["url", "title"], *(["a.mp4", title] for title in titles)]
        csv.writer(file, delimiter=separator).writerows(rows)
    assert [row["title"] for _, row in read_table(path, [{"url"}])] == [t.strip() for t in titles]
