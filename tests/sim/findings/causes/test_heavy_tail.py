from tests.support.diagnoses import named, normals, of_columns


def test_the_models_density_shows_a_heavy_tail():
    assert "Pareto k" in named("half-cauchy").evidence


def test_a_heavy_tail_with_healthy_quantiles_is_a_note():
    a, b = normals(2)
    assert [(it.cause, it.severity) for it in of_columns(a=a / b)] == [("heavy-tail", "note")]
