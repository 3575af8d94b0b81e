import pytest

from samplers.formatting import figure
from samplers.markup import Piece, formula, pieces, plain, say, with_formulas


def test_a_value_outside_a_formula_stays_as_it_is():
    name = r"cost_$a$\beta %s"
    assert pieces(say("Update %s, so $x = %s$", name, figure(2.0))) == [
        Piece(f"Update {name}, so "),
        Piece("x = 2.00", True),
    ]


def test_prices_and_escaped_dollars_are_not_formulas():
    assert with_formulas(r"From $5 to $10, or \$x\$") == "From $5 to $10, or $x$"


def test_two_dollars_display_a_formula():
    assert pieces(with_formulas("So $$ a + b $$")) == [Piece("So "), Piece("a + b", True, True)]


@pytest.mark.parametrize(
    ("latex", "spelt"),
    [
        (r"p \gets p + \frac{\varepsilon}{2} \nabla\log f(q)", "p ← p + ε/2 ∇log f(q)"),
        (r"\frac{a + b}{c^{2}} - H_0", "(a + b)/c² − H₀"),
        (r"p^\top M^{-1} p", "pᵀ M⁻¹ p"),
        (r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}", "[1, 2; 3, 4]"),
        (r"W_\text{new} \sim \mathrm{Exp}(1)", "W_new ~ Exp(1)"),
    ],
)
def test_a_formula_is_spelt_out_in_unicode(latex, spelt):
    assert plain(formula(latex)) == spelt


def test_figures_in_a_formula_have_their_thousands_and_powers_of_ten():
    assert plain(say("$%s < %s$", figure(-1.2e-7), figure(12345))) == "−1.20×10⁻⁷ < 12,345"


def test_a_point_with_names_interrupts_a_formula_and_is_never_typeset():
    said = say("$p = %s$.", r"(k_px: 1.5, $\beta$: 2)")
    assert [piece.text for piece in pieces(said) if piece.is_formula] == ["p ="]
    assert plain(said) == r"p = (k_px: 1.5, $\beta$: 2)."
