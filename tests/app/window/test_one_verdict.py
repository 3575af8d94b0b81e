"""The window, the race, the studies and the commands say the same of the same draws."""

import pytest

from app.cli.main import main
from sim.formats.draws_csv.writing import write_draws
from sim.progress import Progress
from sim.report import analyse
from sim.spec import TargetSpec
from sim.studies import race as racing
from sim.studies.budget import trial_of
from sim.studies.seeds import judge_seeds
from sim.studies.settings import RaceSize

RUNS = [
    ("clear", {"target": "normal", "sampler": "nuts"}),
    ("problem", {"target": "funnel", "sampler": "nuts"}),
    ("problem", {"target": "normal", "sampler": "mh", "step_size": 0.02}),
    ("problem", {"target": "normal", "sampler": "hmc", "step_size": 50.0}),
]


def printed(capsys, *arguments):
    with pytest.raises(SystemExit):
        main([*map(str, arguments)])
    return " ".join("".join(capsys.readouterr()).split())


@pytest.mark.parametrize(("level", "settings"), RUNS[:3])
def test_the_window_and_the_commands_quote_one_verdict(level, settings, user, capsys, tmp_path):
    user.start(1000, seed=1, **settings)
    truth, findings = user.panel("truth"), user.panel("warnings")
    user.until(lambda: user.workspace.diagnosis is not None and truth.verdict.text())
    user.wait()
    run = user.player.run
    verdict = analyse(run, run.warmup + 1000).verdict
    assert (user.workspace.report.verdict, verdict.level) == (verdict, level)
    assert verdict.headline in findings.text.toPlainText()
    assert verdict.headline in user.window.status.warnings.toolTip()
    assert user.window.status.warnings.text().startswith("✓" if level == "clear" else "⚠")
    assert truth.verdict.text().startswith("The draws agree" if level == "clear" else "⚠")

    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    assert verdict.headline in printed(capsys, "diagnose", "--seed=1", *flags)
    assert (verdict.headline in printed(capsys, "sample", "--seed=1", *flags)) == (level != "clear")
    write_draws(saved := tmp_path / "draws.csv", run, run.warmup + 1000, Progress())
    opened = printed(capsys, "diagnose", saved, "--target", settings["target"])
    assert verdict.headline.partition(":")[0] in opened


@pytest.mark.parametrize(("level", "settings"), RUNS)
def test_the_race_and_the_studies_quote_it_too(level, settings, monkeypatch):
    monkeypatch.setattr(racing, "LAPS", racing._LAPS_AN_ESS)
    tuning = {name: value for name, value in settings.items() if name != "target"}
    target, size = TargetSpec.of(target=settings["target"]), RaceSize.of(evaluations=20_000)
    race = racing.Race(target, [tuning, {"sampler": "mh"}], size, Progress())
    lane, run = race.finish(Progress())[0], race.runs[0]
    verdict = analyse(run).verdict
    assert verdict.level == level
    assert (lane.is_fit, lane.remark) == (verdict.is_fit, [*verdict.topics, ""][0])
    assert trial_of(run, run.truth).verdict == verdict
    assert judge_seeds([trial_of(run)], run.target).level == level
