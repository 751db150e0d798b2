from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

DEFAULT_PAUSES: list[str]

class Phones:
    def __new__(cls, text: str, file: str, pauses: Sequence[str]) -> Self: ...
    def ids(self, names: Sequence[str], allow_unknown: bool) -> list[int]: ...
    def alignments(
        self, text: str, file: str, allow_unknown: bool
    ) -> list[tuple[str, NDArray[np.uint32]]]: ...

class MaskOperation:
    @staticmethod
    def clip(length: int, factor: int) -> MaskOperation: ...
    @staticmethod
    def codec(time_masks: int, max_width: float, codebook_chance: float) -> MaskOperation: ...
    @staticmethod
    def spans(share: float, span_length: int, min_spans: int, overlap: bool) -> MaskOperation: ...
    @staticmethod
    def words(
        phones: Phones,
        alignments: Sequence[tuple[NDArray[np.uint32], bool]],
        ratio: float,
        counts: Sequence[int],
    ) -> MaskOperation: ...
    def apply(self, examples: object, tokens: NDArray[np.uint8], filler: bytes) -> NDArray[np.uint8]: ...
    def draw(self, examples: object) -> list[NDArray[np.int64]]: ...
