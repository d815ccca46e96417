"""Labels with maths, `figures:`, and `shrink plot --style`."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import shrinkcli
from shrinkcli.common import maths
from shrinkcli.report.figures import image
from shrinkcli.report.table import latex_text
from shrinkcli.results.labels import method_labels

STUDY = {
    "kind": "ensemble",
    "runs": 3,
    "samples": 100,
    "scenario": {"type": "piecewise", "plants": [{"from": 1, "weights": [1, 0]}, {"from": 46, "weights": [1, 1]}]},
    "methods": {"$a_b$": {"type": "lms", "step": 0.1}, "za": {"type": "za_lms", "label": r"$\ell_1$-LMS, 5% & \$1"}},
}


@pytest.mark.parametrize(
    ("source", "plain"),
    [
        (r"$\ell_1$-LMS", "ℓ₁-LMS"),
        (r"RLS ($\lambda = 0.99$, $\rho=5\times10^{-4}$)", "RLS (λ = 0.99, ρ=5×10⁻⁴)"),
        (r"$\|\hat{w}\|_\infty \le \frac{a+b}{2}$", "‖ŵ‖_∞ ≤ (a+b)/2"),
        (r"$\mu_\mathrm{opt}$ $w_{\text{RLS}}$", "μₒₚₜ w_RLS"),
        (r"$\frac{x_1}{\sqrt{2\pi}} + \left(e^{-\frac{1}{2}}\right)$", "x₁/(√2π) + (e^(-1/2))"),
        (r"$\{\hat\mu'\}_{a\_b}^2$", "{μ̂′}_(a_b)²"),
        (r"costs $5", "costs $5"),
        (r"\$1 and \$2", "$1 and $2"),
    ],
)
def test_maths_as_plain_text(source, plain):
    label = pickle.loads(pickle.dumps(maths.Label(source)))
    assert (label, label.source, label.followed_by(" $x$")) == (plain, source, plain + " $x$")


@pytest.mark.parametrize(
    "source",
    [
        r"$\input{x}$",
        r"$\ell_$",
        r"$x^1^2$",
        r"${x$",
        r"$x}$",
        r"$5%$",
        r"$$",
        r"$\ell_1-LMS",
        r"$\left(x$",
        "$^^5c$",
        r"$\text{\input{x}}$",
        r"$\text{a\mu}$",
        "$" + "{" * 90 + "x" + "}" * 90 + "$",
    ],
)
def test_bad_maths_is_refused(source):
    with pytest.raises(ValueError, match="maths"):
        maths.drawable(source)


def test_every_accepted_command_is_drawn_and_has_a_plain_form():
    for name in set(maths._COMMANDS) - {"left", "right"}:
        assert not set(maths.Label(maths.drawable(rf"$a\{name}{{x}}{{y}}$"))[2:]) & set("\\{^")


@pytest.mark.parametrize(
    ("label", "shown"),
    [(r"$\mu_{step} = {step}$", "μₛₜₑₚ = 0.9999995"), (r"\$1, {step}, \$2, {other}", "$1, 0.9999995, $2, {other}")],
)
def test_a_label_gives_a_settings_value(label, shown):
    assert method_labels({"methods": {"a": {"label": label, "step": 0.9999995}}}) == {"a": shown}


def test_a_panels_title_gives_the_zeros_once():
    subset = {"type": "subset", "zeros": 1}
    methods = {"a": subset | {"label": "With {zeros} zero"}, "b": subset}
    figure = shrinkcli.run(STUDY | {"methods": methods}, progress=False).figure("final_taps")
    assert [axes.get_title("left") for axes in figure.axes] == ["With 1 zero", "b: 1 zero"]


def test_a_label_with_maths_has_all_letters_too(caplog):
    methods = {"a": {"type": "nlms", "label": r"$\ell_1$ שלום"}}
    result = shrinkcli.run("g168_echo", set={"runs": 2, "samples": 20, "claims": [], "methods": methods})
    image(result.figure("learning_curves"), "png")
    assert "glyph" not in caplog.text


def test_only_labels_hold_maths():
    result = shrinkcli.run(STUDY, progress=False)
    name, label = result.figure("learning_curves").legends[0].texts
    assert (name.get_parse_math(), label.get_parse_math()) == (False, True)
    assert label.get_text() == STUDY["methods"]["za"]["label"]
    latex = result.text_tables()[0].latex()
    assert r"\$a\_b\$ & $-" in latex and r"$\ell_1$-LMS, 5\% \& \$1 &" in latex
    assert "ℓ₁-LMS, 5% &amp; $1" in result._repr_html_() and latex_text("α_1") == r"$\alpha$\_1"
    assert result.tables["steady_state"]["Method"].tolist() == ["$a_b$", "za"]


def test_figures_choose_curves_limits_and_smoothing_and_leave_out_zeros():
    figures = {"excess_mse": {"methods": ["za"], "ylim": [-35, 5], "xlim": [21, 100], "smooth": 10}}
    result = shrinkcli.run(STUDY, set={"figures": figures, "figures.msd.smooth": 2}, progress=False)
    drawn = result.figures()
    assert list(drawn) == ["learning_curves", "misalignment", "msd", "excess_mse", "plant", "final_taps"]
    (axes,), curve = drawn["excess_mse"].axes, result.by_method("curves")["za"]["excess_mse_db"].to_numpy()
    (line,) = (line for line in axes.lines if line.get_gid())
    assert (axes.get_xlim(), axes.get_ylim(), line.get_color()) == ((21, 100), (-35, 5), "#E69F00")
    assert line.get_xdata()[:4].tolist() == [25.5, 35.5, 43, 50.5]  # no span reaches across the change
    assert line.get_ydata()[0] == pytest.approx(10 * np.log10(np.mean(10 ** (curve[20:30] / 10))))
    assert "zero" not in repr(result).lower()


def test_styled_figures_lie_beside_the_result_until_it_is_replaced(shrink):
    shrink.run(base=STUDY)
    before = shrink.files()
    assert str(Path("out/learning_curves-ieee.pdf")) in shrink("plot", "out", "--style", "ieee").stdout
    pdf = Path("out/learning_curves-ieee.pdf").read_bytes()
    assert re.search(rb"/MediaBox \[ 0 0 252 ", pdf) and b"STIX" in pdf
    assert b"DejaVuSans" not in pdf and b"/Subtype /Image" not in pdf and b"/Type3" not in pdf
    Path("wide.mplstyle").write_text("figure.figsize: 5, 2\r\ntext.usetex: True\n", encoding="utf-8-sig")
    changes = ["--set", "figures.misalignment.methods=za", "--set", r"methods.za.label=$\mu$"]
    shrink("plot", "out", "--style", "wide.mplstyle", *changes)
    assert b"/MediaBox [ 0 0 360 " in Path("out/misalignment-wide.pdf").read_bytes()
    assert before.items() <= shrink.files().items()
    shrink("check", "out")

    Path("bad.mplstyle").write_text("font.sise: 8\n")
    Path("out/plant-custom.pdf").write_text("mine")
    for arguments, message in [
        (["--style", "iee"], "did you mean 'ieee'"),
        (["--style", "bad.mplstyle"], "font.sise"),
        (["--set", "runs=5"], "without running again"),
        (["--set", "figures.msd.smooth=5"], "extra_curves: [msd_db]"),
        (["--set", "figures.plant.ylim=[1]"], "figures.plant.ylim"),
        (["--set", "figures.plant.ylim=[0, 1]"], "not written by shrink"),
    ]:
        assert message in shrink.refuses("plot", "out", *arguments)
    shrink.run("--no-figures", base=STUDY, seed=2)
    assert [path.name for path in Path("out").glob("*-*")] == ["plant-custom.pdf"]
