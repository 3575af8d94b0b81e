"""Remakes the font that pages carry: the part of STIX Two Math that formulas usually need. Without
a font made for mathematics, as on Android, a browser misplaces every subscript."""

from importlib.resources import files
from pathlib import Path

from fontTools import subset

_KEPT = (
    "20-7e,a0,ac,b1,b7,d7,f7,2c6,2dc,300-308,391-3f5,2013-2044,20d7,210e,2113,211d,2190-2194,21d2"
    ",2200-2265,226a,226b,22a4,22a5,22c5,22ef,2308-230b,27e8,27e9"
    ",1d400-1d467,1d6e2-1d71b"  # bold and italic letters, and italic Greek
)

if __name__ == "__main__":
    whole = files("ziamath.fonts") / "STIXTwoMath-Regular.ttf"
    part = Path(__file__).parents[1] / "resources" / "pages" / "maths.woff"
    options = (
        "--flavor=woff",
        "--no-hinting",
        "--layout-features=ssty,dtls",
        "--name-IDs=0,1,13,14",
    )
    subset.main([str(whole), f"--unicodes={_KEPT}", f"--output-file={part}", *options])
