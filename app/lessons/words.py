"""Which of a lesson's words are mathematics."""

from app.lessons.format import Lesson
from samplers.markup import with_formulas


def marked(lesson: Lesson, text: str) -> str:
    """From version 2, $…$ holds LaTeX. A lesson that gives no version is of version 1."""
    is_typeset = "version" in lesson.model_fields_set and lesson.version >= 2
    return with_formulas(text) if is_typeset else text
