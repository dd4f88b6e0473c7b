"""Bytes to text: gzip, encodings, and blocks of whole lines."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from plaudit.errors import InputError
from plaudit.reading.limits import BATCH_BYTES, MAX_LINE_CHARS, MAX_PACKING_RATIO

GZIP = b"\x1f\x8b"


def byte_blocks(path: Path, size: int = BATCH_BYTES) -> Iterator[bytes]:
    """Read a file in blocks, unpacking it if it is gzip."""
    with path.open("rb") as packed:
        stream = gzip.GzipFile(fileobj=packed) if packed.peek(2)[:2] == GZIP else packed
        try:
            while block := stream.read(size):
                check_packing(packed.tell(), stream.tell())
                yield block
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"The gzip data is cut short or damaged ({error}).") from None


def check_packing(packed: int, unpacked: int) -> None:
    """Refuse an archive that swells far more than any reviews do."""
    if unpacked > max(4 * BATCH_BYTES, MAX_PACKING_RATIO * packed):
        raise InputError(
            f"It unpacks to more than the limit of {MAX_PACKING_RATIO} times its size. "
            "If it really holds reviews, unpack it first."
        )


def encoding_of(blocks: Iterable[bytes]) -> str:
    """Name the encoding, judged by the first lines that are not plain ASCII."""
    for block in blocks:
        if not block.isascii() or b"\0" in block[:4]:
            import chardet

            # Lines of plain ASCII tell encodings apart no more than they tell UTF-16's halves.
            telling = (line for line in io.BytesIO(block) if not line.isascii() or b"\0" in line)
            evidence = block if b"\0" in block[:4] else b"".join(telling)
            era = chardet.EncodingEra.MODERN_WEB
            found = chardet.detect(evidence, encoding_era=era, prefer_superset=True)["encoding"]
            return codecs.lookup(found or "utf-8").name
    return "utf-8"


def text_blocks(blocks: Iterable[bytes], encoding: str) -> Iterator[str]:
    """Decode blocks and cut them at line ends. A byte that does not decode becomes U+FFFD."""
    rest = ""
    for block in codecs.iterdecode(blocks, encoding, errors="replace"):
        text = rest + block
        # A final carriage return may be the first half of a Windows line end.
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
        rest = text[end:]
        if len(rest) > MAX_LINE_CHARS:
            raise InputError(
                f"A line is longer than the limit of {MAX_LINE_CHARS // 10**6} million characters."
            )
        if end:
            yield text[:end]
    if rest:
        yield rest


def lines_of(text: str) -> list[str]:
    """Split at line ends of any system, keeping them, and at nothing else."""
    return io.StringIO(text, newline="").readlines()
