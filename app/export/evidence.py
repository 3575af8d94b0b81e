"""The gravest finding's evidence as a picture file, with no display."""

from pathlib import Path

from app.export.pages.pictures import out_of_sight
from app.export.picture import offscreen_application, save_picture
from app.export.slide import Slide
from app.panels.findings.picture import EvidencePicture, heading
from app.state.evidence import evidence, trace
from app.theme import theme
from sim.draws import Draws
from sim.findings.finding import Axis, Diagnosis, Trace

_SIZE, _SLIDE = (820, 560), Slide(1640, 1120)


def save_evidence(draws: Draws, diagnosis: Diagnosis, path: Path) -> None:
    """With no finding, it draws the first parameter's trace under the verdict."""
    application = offscreen_application()
    if diagnosis:
        (title, colour), words = heading(diagnosis[0]), diagnosis[0].evidence
        found = evidence(draws, diagnosis[0], draws.length)
    else:
        title, colour, words = "No findings", theme.colours.ink, diagnosis.verdict
        found = trace(draws, Trace(Axis(draws.names[0])), draws.length)
    out_of_sight(picture := EvidencePicture(), _SIZE)
    try:
        if found is None:
            words += " There are no draws to picture."
        picture.show_evidence(title, colour, words, found)
        for _ in range(3):  # the widget's layout settles, and then the plot's
            application.processEvents()
        save_picture(picture, path, _SLIDE)
    finally:
        picture.close()
        picture.deleteLater()
