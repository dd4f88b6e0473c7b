"""Number keys as they are first seen."""

import numpy as np

from plaudit.text.buffers import Positions
from plaudit.text.jit import kernel
from plaudit.text.vocabulary import Ids, Keys, slot_of


class Numbering:
    """A vocabulary that grows: each new key takes the next id.

    Examples
    --------
    >>> ids, firsts = Numbering().add(np.array([7, 7, 3, 7], np.uint64))
    >>> ids.tolist(), firsts.tolist()
    ([0, 0, 1, 0], [0, 2])
    """

    def __init__(self) -> None:
        self.size = 0
        self._keys: Keys = np.empty(0, np.uint64)
        self._slots: Ids = np.empty(0, np.int32)

    def add(self, keys: Keys) -> tuple[Ids, Positions]:
        """Give each key's id, and where in `keys` each new id first stands."""
        if self.size + len(keys) > len(self._keys):
            known, room = self._keys[: self.size], 1 << (self.size + len(keys)).bit_length()
            self._keys, self._slots = np.empty(room, np.uint64), np.full(2 * room, -1, np.int32)
            self.size = 0
            self.add(known)
        ids, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
        new = _number(keys, self._slots, self._keys, self.size, ids, firsts)
        self.size += new
        return ids, firsts[:new]


@kernel
def _number(keys: Keys, slots: Ids, known: Keys, size: int, ids: Ids, firsts: Positions) -> int:
    new = 0
    for i in range(len(keys)):
        slot = slot_of(keys[i], slots, known)
        if slots[slot] < 0:
            slots[slot], known[size + new], firsts[new] = size + new, keys[i], i
            new += 1
        ids[i] = slots[slot]
    return new
