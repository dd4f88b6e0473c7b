import gzip
import io
import json
import subprocess
import sys

import polars as pl
import pytest

import plaudit
from plaudit.cli import main
from plaudit.pipeline.writing import spreadsheet_safe, write_file

ADDED = ["label", "score", "p_negative", "p_neutral", "p_positive", "language"]
# The dates could be read in two orders and either number could be the rating.
EXPORT = """id,zip,text,rating,stars,date
950000000000314187,00123,Lovely quiet room. Awful breakfast.,5,4,01/02/2024
950000000000314188,04101,,1,2,03/04/2024
950000000000314189,,"Rude staff,<br>dirty bath",2,1,05/06/2024
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text(EXPORT)
    return tmp_path


@pytest.fixture
def score(capsys):
    def score(*arguments, code=0):
        with pytest.raises(SystemExit) as stop:
            main(["score", *arguments])
        assert stop.value.code == code
        return capsys.readouterr()

    return score


def strings(data, **options):
    return pl.read_csv(
        data.encode() if isinstance(data, str) else data, infer_schema=False, **options
    )


READERS = {
    "out.csv": strings,
    "out.csv.gz": lambda path: strings(gzip.decompress(path.read_bytes())),
    "out.tsv": lambda path: strings(path, separator="\t"),
    "out.parquet": pl.read_parquet,
    "out.jsonl": pl.read_ndjson,
    "out.json": pl.read_json,
}


@pytest.mark.parametrize("name", READERS)
def test_rows_come_back_in_order_and_unchanged(score, folder, name):
    score("in.csv", "-o", name)
    scored, original = READERS[name](folder / name), strings(EXPORT)
    assert scored.columns == original.columns + ADDED
    assert scored[original.columns].rows() == original.rows()
    expected = plaudit.score([original["text"][0], None, "Rude staff,\ndirty bath"])
    assert scored["score"].cast(float).to_list() == pytest.approx(expected["score"].to_list())


def test_added_columns_give_way_to_the_inputs(score, folder):
    (folder / "in.csv").write_text("text,label,score,plaudit_score\nLovely room,mine,007,x\n")
    row = strings(score("in.csv").out).to_dicts()[0]
    assert (row["label"], row["score"], row["plaudit_score"]) == ("mine", "007", "x")
    assert {"plaudit_label", "plaudit_plaudit_score"} < set(row)


def test_json_records_are_kept_as_written(score, folder):
    record = '{"id": 123456789012345678901234, "n": 1.50, "text": "Lovely", "score": {"a": [1]}'
    (folder / "in.jsonl").write_text(record + "}\n{cut\n")
    printed = score("in.jsonl")
    first, second = printed.out.splitlines()
    assert first.startswith(record)
    assert json.loads(first)["plaudit_score"] == plaudit.score(["Lovely"])["score"][0]
    assert (json.loads(second)["unparsed"], json.loads(second)["label"]) == ("{cut", None)
    assert "could not be parsed: 1" in printed.err


def test_keys_that_first_appear_late_reach_the_table(score, folder):
    (folder / "in.json").write_text(
        json.dumps([{"text": "Fine"}] * 16_001 + [{"text": "Ok", "n": 7}])
    )
    score("in.json", "-o", "out.parquet")
    assert pl.read_parquet("out.parquet")["n"][-2:].to_list() == [None, 7]


def test_parquet_keeps_its_types(score):
    frame = pl.DataFrame({"text": ["Fine"], "tags": [["a"]], "n": pl.Series([1], dtype=pl.Int8)})
    frame.write_parquet("in.parquet")
    score("in.parquet", "-o", "out.parquet")
    assert pl.read_parquet("out.parquet")[frame.columns].schema == frame.schema
    assert strings(score("in.parquet").out)["tags"][0] == '["a"]'


def test_a_broken_row_keeps_its_cells_and_gets_no_score(score, folder):
    (folder / "in.csv").write_text("id,text,rating\n1,Too, many,3\n2,Lovely room,5\n")
    assert strings(score("in.csv").out)["text", "rating", "label"].row(0) == (
        "Too",
        " many,3",
        None,
    )


def test_blank_lines_keep_their_place(score, folder):
    (folder / "in.txt").write_text("Lovely room\n\nAwful bed\n")
    assert strings(score("in.txt").out)["label"].is_null().to_list() == [False, True, False]


def test_a_header_alone_gives_a_header(score, folder):
    (folder / "in.csv").write_text("id,text\n")
    assert score("in.csv").out == ",".join(["id", "text", *ADDED]) + "\n"


def test_sentences_get_a_row_each(score):
    rows = [json.loads(line) for line in score("in.csv", "--sentences", "--json").out.splitlines()]
    assert [(row["review"], row["zip"], row["start"], row["sentence"]) for row in rows[:3]] == [
        (0, "00123", 0, "Lovely quiet room."),
        (0, "00123", 19, "Awful breakfast."),
        (1, "04101", None, None),
    ]


def test_formulas_are_defused_in_csv_only(score, folder):
    (folder / "in.csv").write_text("text,=sum,change\n=cmd|calc,@a,-5\n")
    assert score("in.csv").out.splitlines()[1].startswith("'=cmd|calc,'@a,-5,")
    assert json.loads(score("in.csv", "--json").out)["=sum"] == "@a"


def test_spreadsheet_safe_leaves_numbers_and_prose():
    cells = ["+1.5", "-3e4", "a=b", "-", None, "\t=1", " =1", "-1+2", "＝1"]
    safe = spreadsheet_safe(pl.DataFrame({"a": pl.Series(cells, dtype=pl.Categorical)}))
    assert safe["a"].to_list() == cells[:5] + ["'" + cell for cell in cells[5:]]


def test_a_terminal_gets_no_control_characters(score, folder, monkeypatch):
    (folder / "in.csv").write_text("text,note\nLovely room,\x1b]0;x\x07\n")
    assert "\x1b" in score("in.csv").out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert not {"\x1b", "\x07"} & set(score("in.csv").out)


def test_the_input_is_never_overwritten(score, folder):
    (folder / "link.csv").symlink_to("in.csv")
    for output in ("in.csv", "link.csv"):
        assert "is the input" in score("in.csv", "-o", output, code=2).err
    assert (folder / "in.csv").read_text() == EXPORT


def test_an_unknown_extension_is_refused(score):
    assert ".parquet" in score("in.csv", "-o", "out.doc", code=2).err


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_failed_run_leaves_the_old_file_and_no_draft(folder, name):
    def frames():
        yield pl.DataFrame({"a": [1]})
        raise OSError("No space left on device")

    (folder / name).write_text("old")
    with pytest.raises(OSError, match="No space"):
        write_file(frames(), folder / name)
    assert (folder / name).read_text() == "old"
    assert {path.name for path in folder.iterdir()} == {"in.csv", name}


def test_redirected_input_is_read_like_a_file(score, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(EXPORT.encode())))
    assert score("-").out == score("in.csv").out


def test_a_pipe_is_answered_line_by_line_and_may_close():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [sys.executable, "-m", "plaudit", "score", "-", "--json"]
    with subprocess.Popen(command, bufsize=0, **pipes) as process:
        for text in ("Lovely room, kind staff", "Awful bed"):
            process.stdin.write(text.encode() + b"\n")
            assert json.loads(process.stdout.readline())["text"] == text
        process.stdout.close()
        process.stdin.write(b"Nobody reads this\n")
        assert (process.wait(60), process.stderr.read()) == (0, b"")


def test_many_batches_keep_their_order_and_their_review_numbers(cli, tmp_path):
    reviews = pl.DataFrame(
        {"text": [f"Stay {n} was lovely. It was filthy." for n in range(50_000)]}
    )
    reviews.write_csv(tmp_path / "many.csv")
    assert cli("score", tmp_path / "many.csv", "--sentences", "-o", tmp_path / "o.parquet")[0] == 0
    scored = pl.read_parquet(tmp_path / "o.parquet")
    assert scored["review"].to_list() == [n // 2 for n in range(100_000)]
    assert scored["text"].equals(reviews["text"].gather(scored["review"]))
    assert scored["label"].to_list() == ["positive", "negative"] * 50_000
