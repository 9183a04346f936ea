import json
from collections import Counter

import pytest

from vlogmine.commands.queries import queries
from vlogmine_core.errors import SetupError
from vlogmine_core.settings import Settings
from vlogmine_crawler.discovery.queries import queries_with_languages, search_queries


def extended(folder, text):
    path = folder / "mine.toml"
    path.write_text(text, "utf-8-sig")
    return search_queries(Settings(crawler={"queries_file": path}))


def test_there_are_more_than_the_papers_and_any_start_is_a_mix():
    found = queries_with_languages(Settings())
    assert len({query.casefold() for query in found}) == len(found) > 823
    assert {"daily routine 2013", "tidying bedroom", "Küche putzen"} <= set(found)
    assert not any("{" in query for query in found)
    assert len(set(list(found.values())[:14])) == len(set(found.values())) == 14
    assert max(Counter(list(found.values())[:100]).values()) < 25


def test_a_users_file_adds_phrases_templates_and_languages(tmp_path):
    found = extended(
        tmp_path,
        '[languages.en]\nroom = ["garage", "Kitchen"]\ntemplates = ["{room} tour"]\n'
        '[languages.fi]\ntemplates = ["aamurutiini {year}"]\nyear = [2020]\n',
    )
    added = set(found) - set(search_queries(Settings()))
    assert {"tidying garage", "garage tour", "bedroom tour", "aamurutiini 2020"} <= added
    assert "aamurutiini 2019" not in found
    assert [query.lower() for query in found].count("tidying kitchen") == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[languages.en]\ntemplates = ["{rom} tour"]', "needs a list 'rom'"),
        ('[languages.en]\ntemplates = ["' + "{room} " * 12 + '"]', "over 100000"),
        ('[languages.en]\nroom = "garage"', r"languages\.en\.room"),
        ("format_version = 2", "format_version"),
        ("morning routine", "TOML"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(SetupError, match=cause):
        extended(tmp_path, text)


def test_the_command_prints_them_and_makes_no_workspace(tmp_path, capsys):
    queries(tmp_path / "none", as_json=True)
    printed = json.loads(capsys.readouterr().out)
    assert [row["query"] for row in printed] == search_queries(Settings())
    assert not (tmp_path / "none").exists()
