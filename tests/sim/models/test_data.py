import io
import math
import zipfile

import pytest

from sim.models import data
from sim.models.errors import MAX_NUMBERS, ModelError


@pytest.mark.parametrize("word", ["Inf", "inf", "Infinity", "+Inf"])
def test_a_bare_infinity_is_read_and_text_is_left_alone(saved, word):
    text = f'{{"Inf": [{word}, -{word.lstrip("+")}, nan], "note": "an \\"Inf\\" [[ inf"}}'
    values = data.read(saved("a.json", text))
    assert values["Inf"][:2] == [math.inf, -math.inf]
    assert math.isnan(values["Inf"][2])
    assert values["note"] == 'an "Inf" [[ inf'


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_names_survive_the_encoding(saved, encoding):
    assert data.read(saved("a.json", '{"Größe": 1}'.encode(encoding))) == {"Größe": 1}
    assert data.read(saved("a.R", "# Größe\nN <- 1".encode(encoding))) == {"N": 1}


@pytest.mark.parametrize("depth", [data.MAX_NESTING, 900, 100_000])
@pytest.mark.parametrize("ends", [("[", "]"), ('{"a":', "}")])
def test_deep_nesting_is_refused(saved, depth, ends):
    with pytest.raises(ModelError, match=r"a\.json: the data is nested more than 30 deep"):
        data.read(saved("a.json", f'{{"y": {ends[0] * depth}1{ends[1] * depth}}}'))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.R", "y <- 1:2000000000"),
        ("a.R", f"x <- 1:9\ny <- 1:{MAX_NUMBERS}"),
        ("a.R", "y <- structure(integer(0), .Dim = c(2000000000, 0))"),
        ("a.json", None),
    ],
)
def test_too_many_numbers_are_refused_before_they_are_made(saved, name, text):
    with pytest.raises(ModelError, match="over the limit of 20,000,000 numbers"):
        data.read(saved(name, text or '{"y": [' + "0," * (MAX_NUMBERS + 1) + "0]}"))


@pytest.mark.parametrize(
    ("method", "size", "words"),
    [
        (zipfile.ZIP_DEFLATED, 3_000_000_000, "unpacked, the file is over the limit of 200 MB"),
        (zipfile.ZIP_BZIP2, 2, "Unpack it first"),
    ],
)
def test_a_zip_is_judged_before_it_is_unpacked(saved, method, size, words):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        archive.writestr("a.json", "{}")
        archive.getinfo("a.json").file_size = size
    with pytest.raises(ModelError, match=words):
        data.read(saved("a.json.zip", content.getvalue()))
