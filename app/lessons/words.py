"""Which of a lesson's words are mathematics."""

from app.lessons.format import Lesson
from samplers.markup import with_formulas


def marked(lesson: Lesson, text: str) -> str:
    """From version 2, $…$ holds LaTeX. Release 1.0 let a lesson leave its version out, so one that
    does is plain text too."""
    is_typeset = "version" in lesson.model_fields_set and lesson.version >= 2
    return with_formulas(text) if is_typeset else text
