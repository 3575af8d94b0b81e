import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.scenes.files import MAX_BYTES, built_in, read_lesson, read_scene, write_scene
from app.state.cursor import Cursor
from samplers.errors import InputError
from samplers.recording import Phase

SAVED = Path(__file__).parents[2] / "fixtures" / "version-1.leapscope"
TEXT = SAVED.read_text("utf-8")


def read(folder, data):
    path = folder / "scene.leapscope"
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return read_scene(path)


def test_a_version_1_file_opens_whole(tmp_path):
    scene = read_scene(SAVED)
    assert (scene.run.target, scene.run.seed, scene.run.temperature) == ("robot", 7, 2e6)
    assert (scene.cursor, scene.reached) == (Cursor(1, 1020, 2, Phase.DRIFT), 1050)
    write_scene(tmp_path / "again.leapscope", scene)
    again = json.loads((tmp_path / "again.leapscope").read_text("utf-8"))
    assert again["run"].items() >= json.loads(TEXT)["run"].items()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_scene_saved_from_notepad_opens(tmp_path, encoding):
    assert read(tmp_path, TEXT.replace("\n", "\r\n").encode(encoding)) == read_scene(SAVED)


def test_whole_numbers_may_have_a_point_or_quotes(tmp_path):
    text = TEXT.replace('"version": 1', '"version": 1.0').replace("1050", '"1050"')
    assert read(tmp_path, text) == read_scene(SAVED)


def test_a_lesson_saved_from_notepad_opens(tmp_path):
    path = built_in("lessons")[0]
    (tmp_path / "mine.toml").write_text(path.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert read_lesson(tmp_path / "mine.toml") == read_lesson(path)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"version": 1', '"version": 4, "lighting": 3', "version: the file is version 4"),
        ('"seed"', '"sead"', "run.sead: there is no such field"),
        ('"seed": 7', '"seed": "seven"', "run.seed: should be a number"),
        ('"seed": 7', '"seed": true', "run.seed: "),
        ('"seed": 7', '"seed": 7, "seed": 8', "seed: this field is given twice"),
        ('"seed": 7', '"seed": 7 7', "line 17"),
        ('"nuts"', '"nutz"', "run.sampler: unknown name 'nutz'"),
        ('"step_size": 0.3', '"step_size": NaN', "run.step_size: should be a finite number"),
        ('"chain": 1', '"chain": 9', "position.chain: should be from 0 to 1"),
        ('"reached": 1050', '"reached": 99999999999', "position.reached: this run holds at most"),
        ('"density"', '"destiny"', "layout.docks: unknown panel 'destiny'"),
    ],
)
def test_a_mistake_is_named_by_its_field(tmp_path, old, new, complaint):
    assert old in TEXT
    with pytest.raises(InputError) as refusal:
        read(tmp_path, TEXT.replace(old, new))
    assert complaint in str(refusal.value)


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        ("", "it is empty"),
        (TEXT[:200], "written in JSON"),
        ("[1]", "a set of named fields"),
        ("{}", "run: this field is missing"),
        ("[" * 100_000, "nested too deeply"),
        (" " * MAX_BYTES + TEXT, "at most 32 MiB"),
        (b"\x89PNG\r\n", "not text"),
        ('{"run": {"formula": "__import__(x)"}}', "run.formula"),
    ],
    ids=range(8),
)
def test_a_damaged_file_is_refused_with_its_cause(tmp_path, data, complaint):
    with pytest.raises(InputError, match=complaint):
        read(tmp_path, data)


def fields(values, above=()):
    for key, value in values.items():
        yield (*above, key)
        if isinstance(value, dict):
            yield from fields(value, (*above, key))


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(list(fields(json.loads(TEXT)))), JUNK)
def test_junk_in_any_field_opens_or_gets_the_products_own_error(tmp_path_factory, field, junk):
    values = holder = json.loads(TEXT)
    for key in field[:-1]:
        holder = holder[key]
    holder[field[-1]] = junk
    try:
        outcome = read(tmp_path_factory.getbasetemp(), json.dumps(values)).length > 0
    except InputError as error:
        outcome = str(error).startswith("cannot open scene.leapscope: ")
    assert outcome


def test_numbers_in_a_file_are_read_as_they_are_typed(tmp_path):
    run = read(tmp_path, '{"run": {"warmup": 1e3, "step_size": "0,5", "metric": "Dense"}}').run
    assert (run.warmup, run.step_size, run.metric) == (1000, 0.5, "dense")
    with pytest.raises(InputError, match=r"run\.warmup: '10\.000' could mean 10 or 10000"):
        read(tmp_path, '{"run": {"warmup": 10.000}}')
