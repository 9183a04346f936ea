import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlogmine_crawler.sources.licences import is_allowed, normalise


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("https://creativecommons.org/licenses/by/4.0/", "CC-BY-4.0"),
        ("http://creativecommons.org/licenses/by-nc-sa/3.0/us/", "CC-BY-NC-SA-3.0-US"),
        ("https://creativecommons.org/licenses/by-sa/4.0/deed.de", "CC-BY-SA-4.0"),
        ("http://creativecommons.org/licenses/by-nd-nc/1.0/legalcode", "CC-BY-NC-ND-1.0"),
        ("https://creativecommons.org/publicdomain/zero/1.0/", "CC0-1.0"),
        ("http://creativecommons.org/licenses/publicdomain/", "CC-PDDC"),
        ("Creative Commons Attribution license (reuse allowed)", "CC-BY"),
        ("Creative Commons Attribution-ShareAlike 4.0 International License", "CC-BY-SA-4.0"),
        ("Attribution - Non Commercial - No Derivatives", "CC-BY-NC-ND"),
        ("Public Domain Dedication", "CC0-1.0"),
        (" cc by-nc 2.0", "CC-BY-NC-2.0"),
        ("by-sa", "CC-BY-SA"),
        ("Standard YouTube License", "YouTube-Standard"),
        ("Unknown", ""),
        ("not CC BY", "not CC BY"),
        ("CC BY 4.0 NC", "CC BY 4.0 NC"),
        ("Creative Commons", "Creative Commons"),
        ("https://example.org/creativecommons.org/licenses/by/4.0/", None),
    ],
)
def test_each_wording_gets_one_name(text, name):
    assert normalise(text) == (text if name is None else name)


@pytest.mark.parametrize(
    ("licence", "allowed", "passes"),
    [
        ("", [], True),
        ("CC-BY-4.0", ["cc-by"], True),
        ("CC-BY-3.0-US", ["CC-BY-3.0"], True),
        ("Attribution", ["CC0", "CC BY"], True),
        ("CC0-1.0", ["CC0"], True),
        ("CC-BY-NC-4.0", ["CC-BY"], False),
        ("CC-BY-NC", ["CC-BY"], False),
        ("CC-BY-NC-ND-4.0", ["CC-BY-NC"], False),
        ("CC-BY", ["CC-BY-4.0"], False),
        ("", ["CC-BY"], False),
        ("", ["CC-BY", "Unknown"], True),
        ("All rights reserved", ["unknown"], False),
        ("MIT", ["mit"], True),
    ],
)
def test_the_filter(licence, allowed, passes):
    assert is_allowed(licence, allowed) == passes


@given(st.lists(st.sampled_from(["cc", "by", "nc", "sa", "4.0", "de"]) | st.text(max_size=4)))
def test_a_name_is_stable_and_allows_itself(words):
    name = normalise("-".join(words))
    assert normalise(name) == name
    assert is_allowed(name, [name])
