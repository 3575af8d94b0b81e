import os
import subprocess
import sys
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim.models.stan import syntax
from sim.models.stan.tree import Assignment, Branch, Declaration, Expression, Loop, Tilde

EVERYTHING = """
functions {
  real f(real x);
  real f(real x) { if (x > 0) return x; else if (x < -1) { return 1.; } return .5e-1; }
  void g_lp(data array[,] real x, tuple(int, vector) t) { target += t.2[t.1]; return; }
  array[] vector h(matrix m) { return {m[:, 1], m[1]', m[2:, 1], m[:2, 2]}; }
}
data { int<lower=0> N, M; array[N, 2] vector<lower=-1, upper=(N > 1 ? 1 : 2)>[M] y; }
transformed data { complex z = 1_000 + 2i; int k = N %/% 2 % 3; row_vector[0] e = []; }
parameters { vector<offset=0, multiplier=2>[N] a; cov_matrix[2] S; tuple(real<lower=0>, real) t; }
transformed parameters { real b = exp(a[1]); jacobian += a[1]; }
model {
  /* a ~ cauchy(0, 1); */
  profile("prior") { a ~ normal(0, 1) T[, 3]; }
  for (n in 1:N) for (v in y[n]) target += normal_lupdf(v | -a[n] ^ 2, 1) + std_normal_lpdf(b |);
  while (!N && M >= 1 || 0) { break; }
  ;
}
generated quantities { vector[N] c = S[1, 1] \\ a .* a; c ./= a .^ 2; print("// ", target()); }
"""


def nodes(text, kind):
    return [each for each in syntax.parse(text).walk() if isinstance(each, kind)]


def written(text, node):
    return text[node.start : node.end]


def test_every_part_of_the_language_is_read_with_its_span():
    text, tree = EVERYTHING, syntax.parse(EVERYTHING)
    assert list(tree.functions) == ["f", "g_lp", "h"]
    assert [each.name for each in tree.declarations("data")] == ["N", "M", "y"]
    y = tree.declarations("data")[-1].type
    assert (y.kind, [written(text, size) for size in y.shape]) == ("vector", ["N", "2", "M"])
    assert written(text, y.limits["upper"]) == "(N > 1 ? 1 : 2)"
    assert len(tree.declarations("parameters")[1].type.shape) == 2
    [prior] = nodes(text, Tilde)
    assert written(text, prior) == "a ~ normal(0, 1) T[, 3];"
    assert [end.kind for end in prior.truncation] == ["blank", "number"]
    assert [(each.variable, len(each.over)) for each in nodes(text, Loop)] == [("n", 2), ("v", 1)]
    assert [each.left.word for each in nodes(text, Assignment)] == [
        *("target", "jacobian", "target", "c")
    ]
    assert [each.otherwise is None for each in nodes(text, Branch)] == [False, True, True]


def test_every_example_parses():
    programs = [each for each in files("resources.models").iterdir() if each.name.endswith(".stan")]
    assert programs
    assert all(syntax.parse(each.read_text("utf-8")) for each in programs)


def value(node):
    numbers = [*map(value, node.parts)]
    if node.kind == "number":
        return float(node.word)
    if node.kind in ("group", "unary"):
        return -numbers[0] if node.word == "-" else numbers[0]
    total = numbers[0]
    for operator, number in zip(node.operators, numbers[1:], strict=True):
        total = {"+": total + number, "-": total - number, "*": total * number}.get(operator)
        total = numbers[0] ** number if total is None else total
    return total


arithmetic = st.recursive(
    st.sampled_from(["1.5", "2", "3 ^ 2", "2 ^ -1"]),
    lambda inner: (
        st.builds("{} {} {}".format, inner, st.sampled_from("+-*"), inner)
        | inner.map("({})".format)
        | inner.map("-{}".format)
    ),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(arithmetic)
def test_operators_bind_as_in_arithmetic_and_each_span_parses_to_its_node(code):
    text = f"model {{ real x = {code}; }}"
    [declared] = nodes(text, Declaration)
    assert value(declared.value) == pytest.approx(eval(code.replace("^", "**")))
    for part in nodes(text, Expression):
        [again] = nodes(f"model {{ real x = {written(text, part)}; }}", Declaration)
        assert value(again.value) == value(part)


@pytest.mark.parametrize("text", ["model { real x }", "model { real x[2]; }", "data {", "é"])
def test_what_the_grammar_does_not_take_has_no_tree(text):
    assert syntax.parse(text) is None


@pytest.mark.parametrize(("opening", "closing"), [("(", ")"), ("-", ""), ("f(", ")")])
def test_nesting_past_the_limit_is_refused(opening, closing):
    assert syntax.parse(f"model {{ x = {opening * 100}1{closing * 100}; }}")
    with pytest.raises(syntax.TooDeep, match="more than 150 deep"):
        syntax.parse(f"model {{ x = {opening * 3000}1{closing * 3000}; }}")


def test_a_long_sum_is_not_deep():
    assert syntax.parse(f"model {{ x = {' + '.join('a' * 2000)}; }}")


def test_includes_are_found_outside_comments_and_strings():
    text = '#include "a b.stan"\n// #include x\nprint("#include y"); /* #include z */ #include <c>'
    assert [each.name for each in syntax.includes(text)] == ["a b.stan", "c"]


def test_the_parser_is_not_rebuilt_at_a_second_start(tmp_path):
    start = "from sim.models.stan.syntax import parse; assert parse('model {}')"
    unbuilt = "import lark.parsers.lalr_parser as it; it.LALR_Analyzer = None; "
    for program in (start, unbuilt + start):
        variables = os.environ | {"LEAPSCOPE_CACHE": str(tmp_path)}
        subprocess.run([sys.executable, "-c", program], env=variables, check=True)
