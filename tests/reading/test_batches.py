import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plaudit import InputError
from plaudit.reading import open_source, read
from plaudit.reading.delimited import Dialect, csv_table
from plaudit.reading.grids import Header

ROWS = 40_000


def long_export(**columns):
    return pl.DataFrame(
        {"text": [f'Stay {n} was "fine",\nmostly.' for n in range(ROWS)], **columns}
    )


@pytest.mark.parametrize("format", ["csv", "ndjson", "parquet"])
def test_batches_are_bounded_ordered_and_repeatable(tmp_path, format):
    frame = long_export()
    getattr(frame, f"write_{format}")(path := tmp_path / f"a.{format}")
    source = open_source(path)
    first, second = list(source.batches()), list(source.batches())
    assert max(batch.height for batch in first) <= 16_000
    assert pl.concat(first).equals(pl.concat(second))
    assert pl.concat(first)["text"].equals(frame["text"])
    assert pl.concat(first)["review"].to_list() == list(range(ROWS))
    assert source.parts[0].path == path


def test_long_reviews_make_smaller_batches():
    frame = pl.DataFrame({"text": ["A long story. " * 100_000] * 12})
    assert [batch.height for batch in open_source(frame).batches()] == [5, 5, 2]


def test_a_file_sorted_by_rating_shows_its_whole_scale():
    frame = long_export(rating=[1 + 10 * n // ROWS for n in range(ROWS)])
    assert open_source(frame).describe()[0]["roles"]["scale"] == [1, 10]


def test_dates_far_into_a_file_settle_the_order():
    frame = long_export(date=["01/02/2024"] * (ROWS - 1) + ["25/02/2024"])
    assert read(frame)["date"][0].month == 2


def test_text_under_a_late_key_is_not_passed_over(write):
    path = write("a.json", [{"text": "Fine bed."}] * ROWS + [{"title": "Never again"}])
    with pytest.raises(InputError, match="'title' first appears"):
        read(path)
    assert read(path, text="text", title="title")["text"][-1] == "Never again"


def test_a_kept_key_has_one_type_in_every_batch(write):
    path = write(
        "a.json", [{"text": "Fine bed.", "room": 12}] * ROWS + [{"text": "Ok", "room": "B"}]
    )
    assert read(path, keep="room")["room"][[0, -1]].to_list() == ["12", "B"]


def test_describe_counts_what_a_pass_could_not_read(write):
    path = write(
        "a.csv", "text,rating,date\nHard bed.,1,2024-01-31\nFine.,5,soon\nOk.,?,2024-02-01\n"
    )
    source = open_source(path)
    list(source.batches()), list(source.batches())
    (described,) = json.loads(json.dumps(source.describe()))
    assert described["files"] == ["a.csv"]
    assert described["assumed"] == [
        "Ratings that could not be read, left empty: 1.",
        "Dates that could not be read, left empty: 1.",
    ]


CELLS = st.text(st.sampled_from('ab ,"\n'), min_size=1, max_size=8)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=8), st.integers(1, 6))
def test_a_block_may_end_inside_a_cell(rows, lines_a_block):
    lines = pl.DataFrame(rows, ["a", "b"], orient="row").write_csv().splitlines(keepends=True)
    blocks = ["".join(lines[i : i + lines_a_block]) for i in range(0, len(lines), lines_a_block)]
    table = csv_table("a.csv", None, lambda: blocks, Dialect(","), Header(["a", "b"], 1))
    assert pl.concat(table.chunks(None)).select("a", "b").rows() == rows
