import os

# Set QT_QPA_PLATFORM (to xcb, say) to run the same tests on a real display.
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
