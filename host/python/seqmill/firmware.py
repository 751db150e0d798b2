"""Tables as source for a chip, and the checksums that a chip should get."""

from ._native import checksum, export

__all__ = ["checksum", "export"]
