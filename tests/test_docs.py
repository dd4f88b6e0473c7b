import re
import shlex
from contextlib import nullcontext
from pathlib import Path

import pytest
import typer.main

from plaudit.cli import application

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCKS = re.compile(r"```(python|console)\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCKS.search(p.read_text("utf-8"))], ids=lambda p: p.stem
)
def test_examples_run_and_print_what_the_page_says(page, demo, tmp_path, monkeypatch, capsys, cli):
    monkeypatch.chdir(tmp_path)
    demo.write_csv("reviews.csv")
    blocks, names = BLOCKS.findall(page.read_text("utf-8")), {}
    if page.stem == "spark":
        pytest.importorskip("pyspark")
        from plaudit.pipeline.spark.session import spark_session

        session = spark_session()
    else:
        session = nullcontext()
    with session:
        for kind, code, printed in blocks:
            if kind == "python":
                exec(code, names)
                out = capsys.readouterr().out
                assert not printed or out.split() == printed.split()
            for line in re.findall(r"^\$ plaudit ([^|<>\n]*)$", code, re.MULTILINE):
                assert cli(*shlex.split(line))[0] == 0, line


def test_every_command_and_option_is_documented():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    for name, command in typer.main.get_command(application()).commands.items():
        assert f"plaudit {name}" in manual
        for option in command.params:
            if option.opts[0].startswith("-"):
                assert any(spelling in manual for spelling in option.opts), (name, option.opts)


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.stem)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
