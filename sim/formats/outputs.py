"""The guard that every output passes: it replaces no input, and no file of another kind."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from samplers.errors import InputError
from sim.formats.atomic import check_writable, real_path
from sim.models.source import Source

if TYPE_CHECKING:
    from sim.spec import RunSpec

_HEAD, _LONGEST_LINE = 1 << 16, 1 << 26  # bytes: a file is known by the lines that begin so soon


class Kind(NamedTuple):
    title: str
    beginning: bytes  # a pattern, which the start of every such file matches


METRICS = Kind("a table of metrics", rb"run,target,sampler,")
FINDINGS = Kind("a table of findings", rb"cause,severity,")
GRADES = Kind("a table of grades", rb"file,verdict,evidence")
STUDY = Kind("a study's table", rb"claim,statement,|(\w+,)?sampler,tuning,")
DRAWS = Kind("a table of draws from Leapscope", rb"chain_*,draw_*,.*,log_density_*,acceptance_*,")
STAN_CSV = Kind("a Stan CSV file from Leapscope", rb"(#.*\n)*# leapscope_")
STAN_CONFIG = Kind("a Stan config file from Leapscope", rb'(?s)\{.*"leapscope": \{')
SCENE = Kind("a scene", rb'(?s)\s*\{.*"run"\s*:\s*\{')
PAGE = Kind("a page from Leapscope", rb"<!doctype html>\s*<html [^>]*data-leapscope=")
BY_SUFFIX = {
    ".html": PAGE,
    ".png": Kind("a PNG picture", rb"\x89PNG"),
    ".gif": Kind("a GIF", rb"GIF8"),
    ".pdf": Kind("a PDF", rb"%PDF"),
    ".svg": Kind("an SVG picture", rb"(\s*<[?!][^>]*>)*\s*<svg"),
    ".stan": Kind("a Stan program", rb"(?s).*\b(functions|data|parameters|model|quantities)\s*\{"),
    ".py": Kind("a Python file", rb"(?sm).*^(def|import|from) "),
}

Output = tuple[Path | None, Kind]  # with no path if it was not asked for


def check_outputs(outputs: Iterable[Output], inputs: Iterable[str | Path] = ()) -> None:
    """Call it before the work, with all that will be written and all that was read."""
    read, written = {_identity(Path(each)) for each in inputs}, set()
    for path, kind in outputs:
        if path is None:
            continue
        if (identity := _identity(path)) in read:
            raise InputError(f"cannot write {path}: it is an input. Choose another name")
        if identity in written:
            raise InputError(f"cannot write {path} twice: two outputs would be the same file")
        written.add(identity)
        check_writable(path)
        if not _may_replace(path, kind):
            raise InputError(
                f"cannot write {path}: it exists, and is not {kind.title}. Choose another name, "
                "or delete that file first"
            )


def inputs_of(spec: "RunSpec | Source | None") -> Iterator[str | Path]:
    """The files that it was read from."""
    if spec and (model := spec if isinstance(spec, Source) else spec.model):
        yield from filter(None, (model.file, model.data_file))
        yield from (Path(model.file).parent / name for name, _ in model.includes)
    if code := getattr(spec, "code", None):
        yield code.file


def _identity(path: Path) -> tuple[int, int] | str:
    """The same for all the names of one file. Names of a file that is yet to be made are compared
    as Windows and macOS compare them."""
    real = real_path(path)
    with suppress(OSError):
        if (found := real.stat()).st_ino:  # some network drives give none
            return found.st_dev, found.st_ino
    return unicodedata.normalize("NFC", os.fspath(real)).casefold()


def _may_replace(path: Path, kind: Kind) -> bool:
    try:
        with real_path(path).open("rb") as file:
            head = file.read(_HEAD) + file.readline(_LONGEST_LINE)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return not head or bool(re.match(kind.beginning, head.removeprefix(b"\xef\xbb\xbf")))
