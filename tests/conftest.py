import os

import polars as pl
import pytest
from hypothesis import settings

import plaudit
from plaudit.cli import main
from plaudit.pipeline.demo import demo_reviews

# PLAUDIT_FUZZ=20000 with NUMBA_BOUNDSCHECK=1 makes the property tests a long fuzz run.
EXAMPLES = int(os.environ.get("PLAUDIT_FUZZ", "100"))
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=EXAMPLES)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def demo() -> pl.DataFrame:
    return demo_reviews()


@pytest.fixture(scope="session")
def analysis(demo):
    return plaudit.analyze(demo, by="traveller")


@pytest.fixture
def cli(capsys):
    """Run a command in this process; give its exit code, stdout and stderr."""

    def run(*arguments):
        code = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run
