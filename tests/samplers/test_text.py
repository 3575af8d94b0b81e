import random

import pytest

from samplers.errors import InputError
from samplers.text import decoded

WESTERN = "abc,1.\r\n /äößéçµ°±²×–“”€…Åø"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_short_text_comes_back_as_it_was_saved(encoding):
    rng = random.Random(encoding)
    letters = WESTERN if encoding == "cp1252" else WESTERN + "σθ∑→≤中ж😀"
    for size in range(200):
        text = "".join(rng.choices(letters, k=size % 25)) + "ö "
        assert decoded(text.encode(encoding), "it") == text


def test_an_empty_file_is_empty_text():
    assert decoded(b"", "it") == ""


def test_bytes_that_are_no_text_are_refused_by_name():
    with pytest.raises(InputError, match=r"a\.csv is not text"):
        decoded(b"a\x81\x8d", "a.csv")
