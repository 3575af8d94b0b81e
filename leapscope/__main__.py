"""`python -m leapscope` is the `leapscope` command, for when that is not on the path."""

from pkgutil import resolve_name

from leapscope import _check_not_hidden

_check_not_hidden("app")
resolve_name("app.cli.main:main")()
