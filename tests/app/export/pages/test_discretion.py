from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.export.pages.discretion import Discretion

UNAWARE = Discretion([])


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("cannot read /home/ann/trial/y.csv: it is gone", "cannot read y.csv: it is gone"),
        (r"cannot read C:\Users\Ann Lee\My trial\y.csv", "cannot read y.csv"),
        (r"No such file: 'C:\\Users\\ann\\y.npy'", "No such file: 'y.npy'"),
        (r"see \\server\share\y", "see y"),
        ("see ~/acme/y and ../acme/z", "see y and z"),
        ("acme/2026/y.json is short", "y.json is short"),
        ("No such file: 'Acme Ltd/first try/y.csv'", "No such file: 'y.csv'"),
    ],
)
def test_folders_are_cut_from_words(text, sent):
    assert UNAWARE.words(text) == sent


@pytest.mark.parametrize(
    "text", ["ESS/s is 3/4 of 1/tau, and/or a / b / c", "exp(a)/b/c and x[1]/y/z", "x/np.pi"]
)
def test_quotients_are_no_folders(text):
    assert UNAWARE.words(text) == text


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("QZ é.,;'(&", min_size=1, max_size=9).map("Q{}Z".format), min_size=1))
def test_an_inputs_folders_are_cut_whatever_they_are_called(folders):
    near = Path(*folders, "fit.csv")
    for path in (near, near.absolute()):
        assert Discretion([near]).words(f"in {path}, line 2") == "in fit.csv, line 2"


def test_code_loses_comments_folders_and_data_but_keeps_its_lines():
    text = (
        'print("/srv/acme/log"); // from acme\n/* two\nlines */ vector[6] y = [1.5, 2,\n'
        "-3e2, 4, 5, 6]';\ny ~ student_t(3, 0, 2.5);"
    )
    sent = ['print("log");', "", " vector[6] y = […", "]';", "y ~ student_t(3, 0, 2.5);"]
    assert UNAWARE.code(text, "stan").split("\n") == sent
    assert UNAWARE.code("of acme */ x ~ normal(0, 1); /* and", "stan") == " x ~ normal(0, 1);"
    python = "y = load(r'C:\\acme\\y#1.npy') // 2  # acme"
    assert UNAWARE.code(python, "python") == "y = load(r'y#1.npy') // 2"


def test_a_cure_keeps_the_numbers_that_it_brought():
    old = "y = [1, 2, 3, 4, 5];"
    new = "y = [1,2,3,4,5]; scales = [9, 8, 7, 6, 5];"
    assert UNAWARE.code(new, "stan", old) == "y = […]; scales = [9, 8, 7, 6, 5];"
