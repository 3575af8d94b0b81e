"""Writes licences/Qt-third-party.txt, since Qt's wheels hold no notices. Run it after moving to a
new Qt, on its unpacked sources: python packaging/qt_notices.py QTBASE"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_SHIPPED = ("qtcore", "qtgui", "qtwidgets", "qtdbus", "qtsvg", "qtwaylandcompositor")


def _listed(entry: dict[str, Any], key: str) -> list[str]:
    value = entry.get(key) or entry.get(f"{key}s") or []
    return [value] if isinstance(value, str) else value


def notices(source: Path) -> Iterator[tuple[str, str]]:
    """Each part's credit, and its licence."""
    for record in sorted(source.rglob("qt_attribution*.json")):
        entries = json.loads(record.read_text("utf-8"), strict=False)
        for entry in entries if isinstance(entries, list) else [entries]:
            if entry.get("QDocModule") not in _SHIPPED or "libs" not in entry.get(
                "QtParts", "libs"
            ):
                continue
            own = [*_listed(entry, "CopyrightFile"), *_listed(entry, "LicenseFile")]
            usual = re.split(" (?:AND|OR|WITH) ", entry["LicenseId"])
            files = [record.parent / name for name in own] or [
                source / "LICENSES" / f"{name}.txt" for name in usual
            ]
            credit = "\n".join(
                [f"{entry['Name']} ({entry['License']})", *_listed(entry, "Copyright")]
            )
            yield credit, "\n\n".join(file.read_text("utf-8", "replace").strip() for file in files)


def main(sources: list[Path]) -> None:
    credits: dict[str, list[str]] = {}
    for source in sources:
        for credit, licence in notices(source):
            credits.setdefault(licence, []).append(credit)
    title = (
        f"Other people's code in Qt, as {' and '.join(each.name for each in sources)} records it."
    )
    parts = [title, *("\n\n".join([*names, licence]) for licence, names in credits.items())]
    text = f"\n\n{'=' * 79}\n".join(parts) + "\n"
    (Path(__file__).with_name("licences") / "Qt-third-party.txt").write_text(text, "utf-8")


if __name__ == "__main__":
    main([Path(name).resolve() for name in sys.argv[1:]])
