import csv
import io
import json
from contextlib import suppress
from datetime import date

import polars as pl
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from plaudit import InputError
from plaudit.reading import SCHEMA, read
from plaudit.reading.delimited import Dialect, csv_table
from plaudit.reading.grids import Header
from plaudit.reading.streams import text_blocks

seeded = settings(
    derandomize=True,
    deadline=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
texts = st.text("ab é😀,;\t|\"'\n", max_size=12).map(
    lambda noise: f"The bed {noise.replace(chr(10), chr(10) + 'x')} was hard"
)
reviews = st.lists(
    st.tuples(texts, st.integers(1, 5), st.dates(date(2000, 1, 1), date(2030, 1, 1))),
    min_size=1,
    max_size=6,
)


@seeded
@given(
    reviews,
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_dialect_reads_back_what_was_written(write, rows, separator, ending, encoding):
    writer = csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=ending)
    writer.writerows([("Review", "Stars", "Date"), *rows])
    path = write("a.csv", text.getvalue().encode(encoding))
    assert read(path).select("text", "rating", "date").rows() == rows


@settings(seeded, max_examples=60)
@given(
    st.lists(st.lists(st.text('aé," \r\n', max_size=4), min_size=2, max_size=2)), st.integers(1, 40)
)
def test_cells_are_exact_wherever_a_block_ends(rows, size):
    csv.writer(text := io.StringIO()).writerows(rows)
    data = text.getvalue().encode()
    blocks = [data[start : start + size] for start in range(0, len(data), size)]
    table = csv_table(
        "a", None, lambda: text_blocks(blocks, "utf-8"), Dialect(","), Header(["a", "b"], 0)
    )
    assert pl.concat(table.chunks(None))["a", "b"].fill_null("").rows() == list(map(tuple, rows))


@seeded
@given(st.lists(st.tuples(*[st.none() | st.text(max_size=8)] * 3), min_size=1, max_size=5))
def test_spans_lie_inside_the_text_and_apart(rows):
    frame = pl.DataFrame(rows, dict.fromkeys(["title", "pros", "cons"], pl.String), orient="row")
    for row in read(frame, text=["pros", "cons"], title="title").to_dicts():
        edges = [row[name] for name in ("pros_start", "pros_end", "cons_start", "cons_end")]
        edges = [edge for edge in edges if edge is not None]
        assert edges == sorted(set(edges))
        assert not edges or edges[-1] == len(row["text"])


@settings(seeded, max_examples=60)
@given(
    st.sampled_from(["a.csv", "a.txt", "a.jsonl"]),
    st.sampled_from([b"", b"text,rating,date\n"]),
    st.binary(max_size=40) | st.text('a1/,;" \n\r\0{}[]:', max_size=40).map(str.encode),
)
def test_any_bytes_are_read_or_refused(write, name, header, noise):
    with suppress(InputError):
        assert read(write(name, header + noise)).schema == SCHEMA


keys = st.sampled_from(["text", "rating", "date", "id", "reviews", "hotel", "title", "0", ""])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4),
    max_leaves=12,
)


@settings(seeded, max_examples=60)
@given(values)
def test_any_json_is_read_or_refused(write, value):
    with suppress(InputError):
        assert read(write("a.json", json.dumps(value))).schema == SCHEMA
