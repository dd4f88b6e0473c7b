import gzip
import io
import json
import sys
import zipfile
from datetime import date

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter

from plaudit import InputError
from plaudit.reading import SCHEMA, open_source, read

ROWS = [
    ("The café was warm, and the staff were “lovely”.", 5.0, date(2024, 1, 31), "North"),
    ("Cold room.\nNo hot water; nobody came.", 1.0, date(2024, 2, 1), "South"),
    (None, 3.0, date(2024, 2, 14), "North"),
]
FRAME = pl.DataFrame(ROWS, schema=["text", "rating", "date", "hotel"], orient="row")
CSV = FRAME.write_csv()
RECORDS = json.loads(FRAME.write_json())


def seen(source, **options):
    return read(source, **options).select("text", "rating", "date", "entity").rows()


def parquet(frame):
    frame.write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


def workbook(**sheets):
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"default_date_format": "d/m/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return buffer.getvalue()


FORMS = {
    "plain.csv": CSV,
    "windows.csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "mac.csv": CSV.replace("\n", "\r"),
    "marked.csv": CSV.encode("utf-8-sig"),
    "unicode.txt": FRAME.write_csv(separator="\t").encode("utf-16"),
    "german.csv": FRAME.write_csv(separator=";", decimal_comma=True, date_format="%d.%m.%Y"),
    "declared.csv": "sep=|\n" + FRAME.write_csv(separator="|"),
    "spaced.csv": FRAME.write_csv(quote_style="always").replace('","', '", "'),
    "titled.csv": "Guest reviews,,,\nExported,2024-03-01,,\n,,,\n" + CSV + ",,,\nTotal,25,,\n",
    "units.csv": CSV.replace("\n", "\n,(1-5),yyyy-mm-dd,\n", 1),
    "joined.csv": FRAME[:1].write_csv() + FRAME[1:].write_csv(),
    "CAPITALS.CSV": FRAME.rename(str.upper)[:, ::-1].write_csv(),
    "packed.csv.gz": gzip.compress(CSV.encode(), mtime=0),
    "no extension": CSV,
    "lines.jsonl": FRAME.write_ndjson(),
    "lines.json": FRAME.write_ndjson(),
    "array.json": json.dumps(RECORDS, indent=1),
    "nested.json": {"meta": {"total_reviews": 3}, "data": {"items": RECORDS}},
    "pages.jsonl": "\n".join(json.dumps({"reviews": page}) for page in (RECORDS[:2], RECORDS[2:])),
    "keyed.json": {f"r{number}": record for number, record in enumerate(RECORDS)},
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "table.parquet": parquet(FRAME),
    "table.parquet.gz": gzip.compress(parquet(FRAME), mtime=0),
    "struct.parquet": parquet(FRAME.select("hotel", review=pl.struct("text", "rating", "date"))),
    "book.xlsx": workbook(
        Notes=[["Collected from the cards at reception."]],
        Data=[["Guest reviews"], [], FRAME.columns, ROWS[0], [], *ROWS[1:], ["Average", 3.43]],
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_saved_form_reads_the_same(write, name):
    assert seen(write(name, FORMS[name])) == ROWS


@pytest.mark.parametrize("frame", [FRAME, FRAME.lazy(), FRAME.to_pandas(), FRAME.to_arrow()])
def test_frames_read_like_files(frame):
    assert seen(frame) == ROWS
    assert read(frame).schema == SCHEMA


def test_pandas_columns_of_mixed_types_are_read_as_text():
    frame = pd.DataFrame({"text": ["Fine bed.", 10, None], "stars": [4, "5", float("nan")]})
    assert read(frame).select("text", "rating").rows() == [
        ("Fine bed.", 4),
        ("10", 5),
        (None, None),
    ]


def test_columns_of_other_types_are_passed_over():
    table = pa.table({"text": ["Fine bed."], "photo": [b"\xff"], "vector": [[0.5]], "^a.*$": ["x"]})
    assert read(table, keep=["vector", "^a.*$"]).row(0)[-2:] == ([0.5], "x")


def test_standard_input_can_be_read_twice(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CSV.encode())))
    source = open_source("-")
    assert [sum(batch.height for batch in source.batches()) for _ in range(2)] == [3, 3]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(write):
    assert read(write("a.csv", FORMS["titled.csv"]))["source_row"].to_list() == [5, 6, 7]
    assert read(write("a.xlsx", FORMS["book.xlsx"]))["source_row"].to_list() == [4, 6, 7]


def test_plain_text_is_a_review_a_line(write):
    lines = ["Quick service, fair prices.", '"Homemade" pie, still frozen.', "Great, thanks"]
    assert read(write("a.txt", "\n\n".join(lines)))["text"].to_list() == lines


def test_a_single_column_keeps_its_commas(write):
    assert read(write("a.csv", "Review\nGood, cheap\nBad\n"))["text"].to_list() == [
        "Good, cheap",
        "Bad",
    ]


def test_quotes_in_reviews_do_not_hide_the_separator(write):
    path = write("a.csv", """Review;Stars\n"A 5"" bed";1\nThe '' bed;2\n""")
    assert read(path)["rating"].to_list() == [1, 2]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('"A "great" stay"', 'A "great" stay'),
        ('"It was "great""', 'It was "great"'),
        (r'"A \"great\" stay"', 'A "great" stay'),
    ],
)
def test_quotes_that_are_not_doubled_stay_in_the_text(write, cell, text):
    path = write("a.csv", f"rating,text\n4,Fine room\n5,{cell}\n1,Bad room\n")
    assert read(path)["text"].to_list() == ["Fine room", text, "Bad room"]


def test_quotes_that_are_not_doubled_do_not_cut_a_review_of_two_lines(write):
    path = write("a.csv", 'rating,text\n5,"A "great" stay,\nall week"\n1,Bad room\n')
    texts = read(path)["text"].str.replace_all('"', "")
    assert texts.to_list() == ["A great stay,\nall week", "Bad room"]


def test_a_file_without_a_header_loses_no_row(write):
    path = write(
        "a.csv", '4,"Quiet room at the back"\n1,"The lift was broken"\n5,"Best stay yet"\n'
    )
    assert read(path)["rating"].to_list() == [4, 1, 5]


def test_folders_give_labels_to_files_of_one_review(write, tmp_path):
    write("pos/a.txt", "Gripping.\nI watched it twice.")
    write("neg/b.txt", "Dull.")
    assert read(tmp_path).select("source_file", "text", "stars").rows() == [
        ("neg/b.txt", "Dull.", 1),
        ("pos/a.txt", "Gripping.\nI watched it twice.", 5),
    ]


def test_folders_pass_over_what_holds_no_reviews_and_say_so(write, tmp_path):
    write("a [1].csv", CSV)
    write("b/a.jsonl", FRAME.write_ndjson())
    write("prices.csv", "room,price\n12,80\n14,95\n")
    write("result/summary.json", "{}"), write("result/report.html", ""), write("result/a.csv", CSV)
    assert read(tmp_path)["review"].to_list() == list(range(6))
    assert "Found no reviews in 'prices.csv'." in open_source(tmp_path).describe()[0]["assumed"]
    assert seen(str(tmp_path / "**" / "*.jsonl")) == seen(tmp_path / "a [1].csv") == ROWS


def test_files_of_one_name_are_told_apart(write):
    paths = [write("may/reviews.csv", CSV), write("june/reviews.csv", CSV)]
    assert read(paths)["source_file"][::3].to_list() == ["may/reviews.csv", "june/reviews.csv"]


def test_reviews_nested_under_places_take_the_place_but_not_its_rating(write):
    places = [
        {"name": "North", "rating": 4.5, "reviews": [{"text": "Fine.", "rating": 4}]},
        {"name": "South", "rating": 3.1, "reviews": [{"text": "Damp.", "rating": 1}]},
    ]
    assert seen(write("a.json", places)) == [
        ("Fine.", 4, None, "North"),
        ("Damp.", 1, None, "South"),
    ]


def test_a_conversation_keeps_only_the_customers_side(write):
    comments = [
        {"userComment": {"text": "It crashes on start.", "starRating": 1}},
        {"developerComment": {"text": "Please update to the new version."}},
    ]
    path = write("a.json", {"reviews": [{"reviewId": "a-1", "comments": comments}]})
    assert read(path).select("source_id", "text", "rating").rows() == [
        ("a-1", "It crashes on start.", 1)
    ]


def test_a_page_without_any_text_is_read_with_its_neighbours(write, tmp_path):
    write("1.json", {"reviews": [{"starRating": "TWO", "comment": "Cold coffee."}]})
    write("2.json", {"reviews": [{"starRating": "FIVE"}]})
    assert read(tmp_path).select("text", "rating").rows() == [("Cold coffee.", 2), (None, 5)]


def test_damaged_csv_rows_are_flagged_and_spare_their_neighbours(write):
    text = 'id,text,rating\n1,"Open quote,5\n2,"Fine, really",4\n3,Too, many,3\n4,"Fresh" pie,2\n5'
    assert read(write("a.csv", text)).select("text", "unreadable").rows() == [
        ('"Open quote', False),
        ("Fine, really", False),
        (None, True),
        ('"Fresh" pie', False),
        (None, True),
    ]


def test_damaged_json_lines_are_flagged_and_counted(write):
    source = open_source(
        write("a.jsonl", '{"text": "Half \\ud83d"}\n{"text": "Cut\n{"text": "Ok"}')
    )
    assert pl.concat(source.batches())["unreadable"].to_list() == [False, True, False]
    assert source.describe()[0]["assumed"] == ["Rows that could not be parsed: 1."]


def test_an_accent_far_into_a_file_sets_the_encoding(write):
    for encoding in ("utf-8", "cp1252"):
        text = (
            "text\n" + "The room was fine and the bed was soft.\n" * 8000 + "The café was shut.\n"
        )
        assert read(write("a.csv", text.encode(encoding)))["text"][-1] == "The café was shut."


def test_a_header_alone_gives_no_reviews(write):
    assert read(write("a.csv", "text,rating,date\n")).schema == SCHEMA


def vast_sheet():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", '<dimension ref="A1:XFD1048576"/>')
    return buffer.getvalue()


REFUSED = {
    "empty.csv": (lambda: "", "is empty"),
    "cut.json": (lambda: '[{"text": "Fine"', "not valid JSON"),
    "deep.json": (lambda: "[" * 5000 + "]" * 5000, "limit of 64 levels"),
    "deep.jsonl": (lambda: '{"a":' * 100 + "1" + "}" * 100, "limit of 64 levels"),
    "cut.csv.gz": (lambda: gzip.compress(CSV.encode())[:-9], "cut short"),
    "padded.csv.gz": (lambda: gzip.compress(b"text\n" + b"a" * 40_000_000), "500 times its size"),
    "long.txt": (lambda: "word " * 2_100_000, "limit of 10 MB"),
    "cut.parquet": (lambda: parquet(FRAME)[:-20], "cannot be read as Parquet"),
    "cut.xlsx": (lambda: FORMS["book.xlsx"][:-200], "not a workbook"),
    "vast.xlsx": (vast_sheet, "limit of 200,000,000 cells"),
    "picture.csv": (lambda: b"\x89PNG" + bytes(range(256)) * 20, "not text"),
    "login.csv": (lambda: "<!DOCTYPE html><html>Sign in</html>", "web page"),
    "numbers.csv": (lambda: "room,price\n12,80\n", "--text"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_file_and_the_cause(write, name):
    content, cause = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(write(name, content()))


def test_a_missing_file_is_named():
    with pytest.raises(InputError, match=r"no file or folder 'nowhere\.csv'"):
        read("nowhere.csv")
