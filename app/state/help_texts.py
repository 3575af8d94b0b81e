"""The long texts that live in `resources/help`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


def help_text(name: str) -> str:
    return files("resources").joinpath("help", name).read_text("utf-8")


@cache
def help_table(name: str) -> dict[str, Any]:
    return tomllib.loads(help_text(f"{name}.toml"))
