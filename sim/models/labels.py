"""Names for the coordinates that are sampled in place of bounded parameters."""


def sampled_name(name: str, lower: str | None, upper: str | None) -> str:
    """The bounds are as they are written."""
    if lower is not None and upper is not None:
        return f"logit {name}" if (lower, upper) == ("0", "1") else f"scaled logit {name}"
    if upper is not None:
        return f"log(−{name})" if upper == "0" else f"log({upper} − {name})"
    if lower is None:
        return name
    if lower == "0":
        return f"log {name}"
    if not lower.removeprefix("-").replace(".", "").replace("_", "").isalnum():
        return f"log({name} − ({lower}))"
    return f"log({name} + {lower[1:]})" if lower[0] == "-" else f"log({name} − {lower})"
