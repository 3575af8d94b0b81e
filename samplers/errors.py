"""The errors that a user is meant to read."""


class LeapscopeError(Exception):
    """A failure whose message names its cause and needs no traceback."""


class InputError(LeapscopeError, ValueError):
    """A setting, formula, file or path that cannot be used."""


class SamplingError(LeapscopeError):
    """A run that cannot go on."""


class Cancelled(Exception):
    """Raised inside slow work whose result is no longer wanted."""
