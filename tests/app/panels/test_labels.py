from itertools import combinations

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from app.panels.drawing.canvas import Sketch
from samplers.canvas import INK


def test_the_names_of_arrows_keep_off_each_other_and_in_sight(qapp):
    rng, frame = np.random.default_rng(0), QRectF(0, 0, 300, 200)
    image = QImage(300, 200, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        for _ in range(100):
            sketch, tail = Sketch(painter, frame, (0, 1), (0, 1)), rng.random(2)
            for name in ("velocity", "gradient", "+1.2 ✓", "ρ"):
                sketch.name_arrow(tail, tail + rng.normal(0, 0.05, 2), name, INK)
            assert all(frame.adjusted(-1, -1, 1, 1).contains(plate) for plate in sketch.plates)
            assert not any(one.intersects(other) for one, other in combinations(sketch.plates, 2))
