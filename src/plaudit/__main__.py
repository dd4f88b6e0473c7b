"""``python -m plaudit``."""

from plaudit.cli import program

if __name__ == "__main__":
    program()
