import pytest

from app.studies.frame import Frame


@pytest.fixture
def open_study(user):
    """Picks a study from the menu. With `sizes`, types them in and runs it to its end."""

    def open_study(name, **sizes):
        user.window.action(f"study {name}").trigger()
        window = user.window.findChildren(Frame)[-1]
        if sizes:
            for field, value in sizes.items():
                user.type_into(window.boxes[field].lineEdit(), str(value))
            user.click(window.run_button)
            user.until(lambda: not window.cancel_button.isEnabled())
            user.until(window.csv_button.isEnabled)
        elif window.boxes:
            assert not user.workspace.jobs.busy(window.job_name)  # it waits for Run
            user.click(window.run_button)
        return window

    return open_study
