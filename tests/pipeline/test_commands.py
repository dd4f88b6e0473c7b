import errno
import json
import os
import subprocess
import sys

import pytest

import plaudit
from plaudit.pipeline import analysis as analysis_module
from plaudit.pipeline.folder import OWN_FILES


@pytest.fixture
def export(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demo[:60].write_csv("reviews.csv")
    return "reviews.csv"


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


def test_demo_needs_no_arguments(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, out, err = cli("demo")
    assert (code, "generated" in err, "Fix first" in out) == (0, True, True)
    assert set(contents(tmp_path / "plaudit-demo")) == {*OWN_FILES, "reviews.csv"}


def test_analyze_prints_its_choices_and_findings(cli, export, tmp_path):
    code, out, err = cli("analyze", export, "-o", "out")
    assert (code, "place = 'hotel_id'" in err, "report.html" in out) == (0, True, True)
    printed = json.loads(cli("analyze", export, "-o", "out", "--json")[1])
    assert printed == json.loads((tmp_path / "out/summary.json").read_text())
    assert printed["format_version"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "missing.csv"),
        (["empty.csv"], "empty"),
        (["numbers.csv"], "--text"),
        (["reviews.csv", "--focus", "Staton Inn"], "Station Inn"),
        (["reviews.csv", "--aspects", "castle"], "neither an aspect set"),
        (["reviews.csv", "--by", "colour"], "colour"),
        (["reviews.csv", "--like", "nowhere"], "not a result folder"),
        (["reviews.csv", "--model", "reviews.csv"], "not a model"),
        (["reviews.csv", "--since", "2025", "--until", "2024"], "after"),
        (["reviews.csv", "-o", "reviews.csv/out"], "Cannot write"),
        (["reviews.csv", "-o", "."], "did not write"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(cli, export, tmp_path, arguments, message):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "numbers.csv").write_text("a,b\n1,2\n3,4\n")
    before = sorted(tmp_path.iterdir())
    code, out, err = cli("analyze", "-o", "new/out", *arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert sorted(tmp_path.iterdir()) == before


def test_a_new_run_keeps_the_users_own_files(cli, export, tmp_path):
    cli("analyze", export, "-o", "out")
    for name in "notes.txt", "model/mine.txt":
        (tmp_path / "out" / name).write_text("mine")
    assert cli("analyze", export, "-o", "out", "--like", "out")[0] == 0
    assert set(contents(tmp_path / "out")) == {*OWN_FILES, "notes.txt", "model/mine.txt"}


def test_an_edited_aspect_file_is_never_lost(cli, export, tmp_path):
    cli("analyze", export, "-o", "out")
    edited = '# mine\n[aspects]\nkit = ["bed"]\n'
    (tmp_path / "out/aspects.toml").write_text(edited)
    cli("analyze", export, "-o", "out")
    assert (tmp_path / "out/aspects-edited-1.toml").read_text() == edited


def test_a_full_disk_leaves_the_previous_result(cli, export, tmp_path, monkeypatch):
    cli("analyze", export, "-o", "out")
    before = contents(tmp_path)

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(analysis_module, "render", full)
    code, _, err = cli("analyze", export, "-o", "out", "--aspects", "app")
    assert (code, "No space" in err, contents(tmp_path) == before) == (2, True, True)


def test_a_killed_run_leaves_the_previous_result(export, tmp_path):
    plaudit.analyze(export, output="out")
    before = contents(tmp_path / "out")
    die = "lambda step: 'report' in step and os._exit(9)"
    options = f"output='out', aspects='app', progress={die}"
    script = f"import os, plaudit; plaudit.analyze({export!r}, {options})"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert contents(tmp_path / "out") == before


def test_explain_names_the_words_and_keeps_controls_off_the_terminal(cli):
    code, out, _ = cli("explain", "Lovely view \x1b[2J but the breakfast was disappointing")
    assert (code, "\x1b" in out) == (0, False)
    assert "aspects: breakfast" in out
    assert "words: disappointing -" in out
    assert cli("explain", " ")[0] == 2


def test_explain_imports_no_heavy_library():
    script = "import sys, plaudit; plaudit.explain('Fine'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"polars", "pyarrow", "sklearn"} & set(loaded)


def test_a_closed_pipe_ends_a_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run(
        [sys.executable, "-m", "plaudit", "explain", "Fine"], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert run.stderr == b""


def test_spark_without_pyspark_says_what_to_install(cli, export, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    code, _, err = cli("analyze", export, "--engine", "spark")
    assert (code, "[spark]" in err) == (2, True)


def test_cached_kernels_load_without_the_compiler(tmp_path):
    script = (
        "import sys, plaudit; print(plaudit.split(['A bed. A view.'])['text'].to_list(), "
        "'numba.np.linalg' in sys.modules, 'pyarrow.compute' in sys.modules)"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
        for _ in range(2)
    )
    assert first == "['A bed.', 'A view.'] True False\n"
    assert second == "['A bed.', 'A view.'] False False\n"
