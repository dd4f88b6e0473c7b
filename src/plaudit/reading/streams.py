"""Bytes to text: gzip, encodings, and blocks of whole lines."""

import codecs
import gzip
import io
import queue
import threading
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from plaudit.errors import InputError
from plaudit.reading.limits import BATCH_BYTES, MAX_LINE_CHARS, MAX_PACKING_RATIO

GZIP = b"\x1f\x8b"
_PIPE_BYTES = 65_536
_HIGH = bytes(byte > 127 for byte in range(256))


def byte_blocks(path: Path, size: int = BATCH_BYTES) -> Iterator[bytes]:
    """Read a file in blocks, unpacking it if it is gzip."""
    with path.open("rb") as packed:
        stream = gzip.GzipFile(fileobj=packed) if packed.peek(2)[:2] == GZIP else packed
        try:
            # A block that ends with its line is not copied again after decoding.
            while block := stream.read(size) + stream.readline(_PIPE_BYTES):
                check_packing(packed.tell(), stream.tell())
                yield block
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"The gzip data is cut short or damaged ({error}).") from None


def arriving(stream: BinaryIO) -> Iterator[bytes]:
    """Give all that has come down a pipe so far: a line if it is slow, a batch if it is fast."""
    pieces: queue.Queue[bytes | OSError] = queue.Queue(BATCH_BYTES // _PIPE_BYTES)

    def pump() -> None:
        # Unbuffered, because Python cannot exit while a thread waits inside a buffered read.
        raw = getattr(stream, "raw", stream)
        try:
            while piece := raw.read(_PIPE_BYTES):
                pieces.put(piece)
            pieces.put(b"")
        except OSError as error:
            pieces.put(error)

    threading.Thread(target=pump, daemon=True).start()
    while True:
        waiting = [pieces.get()]
        waiting += [pieces.get() for _ in range(pieces.qsize())]
        if block := b"".join(piece for piece in waiting if isinstance(piece, bytes)):
            yield block
        if isinstance(waiting[-1], OSError):
            raise waiting[-1]
        if not waiting[-1]:
            return


def check_packing(packed: int, unpacked: int) -> None:
    """Refuse an archive that swells far more than any reviews do."""
    if unpacked > max(4 * BATCH_BYTES, MAX_PACKING_RATIO * packed):
        raise InputError(
            f"It unpacks to more than the limit of {MAX_PACKING_RATIO} times its size. "
            "If it really holds reviews, unpack it first."
        )


def encoding_of(blocks: Iterable[bytes]) -> str:
    """Name the encoding, judged where the text first stops being plain ASCII."""
    for block in blocks:
        first = 0 if b"\0" in block[:4] else block.translate(_HIGH).find(1)
        if first >= 0:
            import chardet

            evidence = block[max(first - 4000, 0) :]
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
        end = text.rfind("\n") + 1
        end = max(end, text.rfind("\r", end, -1) + 1)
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
