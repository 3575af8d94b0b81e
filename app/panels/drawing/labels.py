"""Where a label goes, so that it hides no other."""

from PySide6.QtCore import QRectF

_RECALLED = 24  # labels; past that many the picture is a crowd, and time matters more


def clear_place(wanted: QRectF, frame: QRectF, taken: list[QRectF]) -> QRectF:
    """The nearest place within `frame` that is off the others: as wanted, or just beside one."""
    width, height, taken = wanted.width(), wanted.height(), taken[-_RECALLED:]

    def held(x: float, y: float) -> QRectF:
        x = max(min(x, frame.right() - width), frame.left())
        return QRectF(x, max(min(y, frame.bottom() - height), frame.top()), width, height)

    def is_clear(place: QRectF) -> bool:
        return not any(place.intersects(other) for other in taken)

    first = held(wanted.x(), wanted.y())
    if is_clear(first):
        return first
    x, y = first.x(), first.y()
    places = [
        held(*corner)
        for other in taken
        for corner in (
            (x, other.top() - height - 1),
            (x, other.bottom() + 1),
            (other.left() - width - 1, y),
            (other.right() + 1, y),
        )
    ]
    places.sort(key=lambda place: abs(place.x() - x) + abs(place.y() - y))
    return next(filter(is_clear, places), first)
