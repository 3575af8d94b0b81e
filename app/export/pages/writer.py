"""The one page writer. Its templates are in `resources/pages`, and whatever they are given stays
text."""

from base64 import b64encode
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, FunctionLoader, StrictUndefined

from app import gains
from app.export.pages.prose import prose
from samplers.formatting import counted, printable
from sim.formats.atomic import replacing


@dataclass(frozen=True)
class Picture:
    data: bytes = field(repr=False)
    width: int  # of the widget; the file has more pixels, for fine screens and for print
    height: int
    words: str  # its text alternative
    kind: str = "png"

    @property
    def address(self) -> str:
        return _address(f"image/{self.kind}", self.data)


def page(template: str, **values: object) -> str:
    """A name that is not valid Unicode, as a file's can be, gets a question mark."""
    text = gains.subscripted(_templates().get_template(template).render(values))
    return printable(text).encode(errors="replace").decode()


def write_page(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(text.encode())


def _address(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{b64encode(data).decode()}"


@cache
def _templates() -> Environment:
    folder = files("resources") / "pages"
    templates = Environment(
        loader=FunctionLoader(lambda name: (folder / name).read_text("utf-8")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"prose": prose, "counted": counted}
    templates.globals["version"] = version("leapscope")
    templates.globals["maths_font"] = _address("font/woff", (folder / "maths.woff").read_bytes())
    return templates
