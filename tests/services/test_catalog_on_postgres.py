"""The catalog's own tests, with the index in PostgreSQL."""

import pytest

from tests.catalog import test_index, test_reading
from tests.catalog.catalogs import made_up
from tests.catalog.search import test_search
from vlogmine_catalog.selection import Selection
from vlogmine_catalog.statistics.columns import Columns
from vlogmine_catalog.statistics.figures import describe


def test_filtering(postgres, tmp_path, monkeypatch):
    with made_up(tmp_path, 20, postgres) as shelf:
        for name in Selection.model_fields:
            test_reading.test_each_filter_agrees_with_the_records(shelf, name)
        test_reading.test_records_stream_in_the_order_of_names_and_times(shelf, monkeypatch, 7)
        test_reading.test_clips_and_videos_by_id(shelf)
        few = Selection(uploader="uploader-7")
        test_search.test_it_gives_the_best_clips_that_pass_the_filters(shelf, few, 3)
        columns = Columns.read(shelf.catalog, shelf.store)
        figures = describe(columns, columns.rows(few, shelf.catalog))
        assert (figures["clips"], figures["videos"]) == (8, 2)


@pytest.mark.parametrize(
    "test",
    [
        test_reading.test_filters_and_facets_follow_answers,
        test_reading.test_no_selection_has_a_flagged_clip,
        test_reading.test_an_uploaders_name_stays_text,
        test_index.test_the_funnel_counts_every_fate,
        test_index.test_a_replaced_video_has_no_clips_until_it_is_found_again,
    ],
)
def test_changing(postgres, tmp_path, test):
    with made_up(tmp_path, 3, postgres) as place:
        test(place)
