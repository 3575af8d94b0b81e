"""Results that show themselves in a notebook. Their views need the app, which `sim` may not
import, so the `leapscope` package supplies them."""

from collections.abc import Callable

viewer: Callable[[object], str | None] = lambda _: None  # noqa: E731


class Viewable:
    def _repr_html_(self) -> str | None:
        """With None, a notebook shows the text."""
        return viewer(self)
