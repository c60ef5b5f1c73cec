"""Lines that all have the same number of cells, read a column at a time with no work per cell."""

from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

import numpy as np

from mwgames.core.arrays import Indices

_WORDS = 8  # cells longer than so many 8-byte words are compared in Python
_MASKS = np.array([2 ** (8 * size) - 1 for size in range(9)], np.uint64)
_MIX = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio


@dataclass(eq=False)
class Fields:
    data: bytes  # `height` lines of `width` cells; no quotes, and no separator within a cell
    separator: str
    height: int
    width: int

    @classmethod
    def if_regular(cls, data: bytes, separator: str, width: int) -> "Fields | None":
        """These lines, if every one has `width` cells and quotes only wrap whole cells."""
        mark = separator.encode()
        skeleton = data.translate(None, bytes(set(range(256)) - {10, 34, mark[0]}))
        if b'"' in skeleton:
            edges = (mark + b'"', b'"' + mark, b'\n"', b'"\n')
            if skeleton.count(b'"') != sum(map(data.count, edges)) + data.startswith(b'"'):
                return None
            skeleton, data = skeleton.replace(b'""', b""), data.translate(None, b'"')
        line = mark * (width - 1) + b"\n"
        height = len(skeleton) // width
        fields = cls(data, separator, height, width)
        return fields if skeleton == line * height and b"\n" + line not in data else None

    @cached_property
    def _bounds(self) -> Indices:
        """The offset of every separator and line feed, after a first of −1."""
        data = np.frombuffer(b"\n" + self.data, np.uint8)
        marks = data == 10
        marks |= data == ord(self.separator)
        bounds = np.flatnonzero(marks)
        bounds -= 1
        return bounds

    @cached_property
    def _words(self) -> np.ndarray:
        """The eight bytes from each offset on, as one number."""
        padded = self.data + bytes(8 * _WORDS + 8)
        return np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))

    def cells(self) -> list[str]:
        """All cells, line after line."""
        text = normalize("NFC", self.data[:-1].decode()).replace("\n", self.separator)
        return list(map(str.strip, text.split(self.separator)))

    def codes(self, j: int, index: dict[str, int]) -> Indices:
        """Column j as positions in `index`, which gains the texts that it lacks."""
        starts = self._bounds[j : -1 : self.width] + 1
        sizes = self._bounds[j + 1 :: self.width] - starts
        twins = self._earlier_twins(starts, sizes)
        firsts = np.flatnonzero(twins == np.arange(self.height))
        spans = zip(starts[firsts].tolist(), sizes[firsts].tolist(), strict=True)
        texts = (self.data[start : start + size].decode().strip() for start, size in spans)
        codes = np.zeros(self.height, np.intp)
        codes[firsts] = [index.setdefault(normalize("NFC", text), len(index)) for text in texts]
        return codes[twins]

    def holds_anything(self, j: int) -> bool:
        texts: dict[str, int] = {}
        self.codes(j, texts)
        return any(texts)

    def _earlier_twins(self, starts: Indices, sizes: Indices) -> Indices:
        """For each cell, the first with the same hash if their bytes are equal too; else itself."""
        longest, own = int(sizes.max()), np.arange(self.height)
        words, hashes = [], np.zeros(self.height, np.uint64)
        for at in range(0, min(longest, 8 * _WORDS), 8):
            word = self._words[at:][starts]
            word &= _MASKS[np.clip(np.arange(8 * _WORDS + 1) - at, 0, 8)].take(sizes, mode="clip")
            hashes ^= word
            hashes *= _MIX
            words.append(word)
        bits = self.height.bit_length() + 2
        hashes >>= np.uint64(64 - bits)
        slots = hashes.view(np.int64)
        first_in = np.full(2**bits, self.height)
        np.minimum.at(first_in, slots, own)
        twins = first_in[slots]
        equal = (sizes[twins] == sizes) & (sizes <= 8 * _WORDS)
        for word in words:
            equal &= word[twins] == word
        return twins if equal.all() else np.where(equal, twins, own)
