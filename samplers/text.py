"""Bytes as text, however the user's editor or spreadsheet saved them."""

import math

from charset_normalizer import from_bytes

from samplers.errors import InputError


def decoded(data: bytes, label: str) -> str:
    """UTF-8, UTF-16 with its mark, or else Windows' Western code page. Line ends stay as they are.

    Judged by how natural it looks, short or mathematical text is often taken for the wrong one.
    So the library is shown too little to judge by, and gives the first that fits every byte.
    """
    found = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if found is None:
        raise InputError(f"{label} is not text that can be read. Save it as UTF-8")
    return str(found)
