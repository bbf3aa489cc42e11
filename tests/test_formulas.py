"""Formulas against Python's arithmetic, and their integrals over time against exact ones."""

import math
import random

import numpy as np
import pytest

from harness import refusal, run, seeds

NAMES = {name: value for name, value in vars(math).items() if name != "pow"}
NAMES |= {"rint": lambda v: math.floor(v + 0.5), "sign": lambda v: (v > 0) - (v < 0)}
NAMES |= {"avg": lambda *v: sum(v) / len(v), "sum": lambda *v: sum(v)}


def values_of(formulas):
    """At y = 0.7, each on a vertex of its own."""
    chain = "".join(f"x=={i}?({text}):" for i, text in enumerate(formulas)) + "0"
    count = len(formulas) + 1
    run(f"heat grid:{count}x2,size={count - 1}x0.7 --dirichlet 'all={chain}' --output t.csv")
    return np.loadtxt("t.csv", delimiter=",", skiprows=1)[count:-1, -1]


def expression(rng, depth):
    """Valid in Python too, with the same precedence and chains of comparisons."""
    if depth == 0:
        return rng.choice(["y", "pi", "2", ".5", "1.25e-1", "3."])
    a, b, c = (expression(rng, rng.randrange(depth)) for _ in range(3))
    return rng.choice([
        f"{a}+{b}", f"{a} - {b}", f"{a}*{b}", f"{a}/(1+abs({b}))", f"-{a}", f"y**-y**2*{a}",
        f"({a})", f"({a}<{b}<={c})", f"({a}>={b})", f"({a}!={b})", f"pow(2,sin({a}))",
        f"{rng.choice(['sin', 'cos', 'atan', 'tanh', 'asinh', 'rint', 'sign', 'floor'])}({a})",
        f"{rng.choice(['min', 'max', 'sum', 'avg'])}({a}, {b},{c})", f"atan2({a},1+abs({b}))",
    ])  # fmt: skip


@pytest.mark.parametrize("seed", seeds(4))
def test_random_formulas_equal_pythons(seed):
    rng = random.Random(seed)
    formulas = [expression(rng, 4) for _ in range(80)]
    expected = [float(eval(text, {**NAMES, "y": 0.7})) for text in formulas]
    assert values_of(formulas) == pytest.approx(expected, rel=1e-12, abs=1e-12)


def test_the_rest_of_the_syntax():
    known = {
        "-y^2": -0.49, "2^3^2": 512, "y<1&&y>0||0": 1, "y&&3": 1, "0||y-y": 0, "y>1?1:y>0.5?2:3": 2,
        "1?0?4:5:6": 5, "ln(_e)+log(_e)+log2(8)+log10(100)": 7, "SQRT(4)*cos(_pi)": -2,
        "y<1?1:log(-y)": 1, "0.8>y>0.2": 1, "(0.2<y)<0.8": 0,
    }  # fmt: skip
    assert values_of(list(known)) == pytest.approx(list(known.values()))


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("2x", "byte 2: expected an operator"),
        ("sinus(x)", "byte 1: there is no such function"),
        ("x<1==y<1", "two meanings"),
        ("pow(2)", "two arguments"),
        ("(x", "expected ')'"),
        ("x?1", "expected ':'"),
        ("(" * 300 + "1" + ")" * 300, "nested more than 200"),
        ("sin(1e12*t)", "changes too often"),
    ],
)
def test_bad_formulas(formula, cause):
    assert cause in refusal(f"heat grid:2x2 --heat-source '{formula}' --end-time 1 --steps 1")


def pulse(rng):
    """A load that has ended well before t = 10, and its integral."""
    start, width = rng.choice([1, rng.uniform(0.5, 3)]), rng.choice([1, 10 ** rng.uniform(-7, 0)])
    end, middle = start + width, start + width / 2
    return rng.choice([
        (f"{start}<=t<{end}?3:0", 3 * width),
        (f"(t>{start})*(t<={end})*t", middle * width),
        (f"max(0,1-abs(t-{middle})/{width / 2})", width / 2),
        (f"exp(-((t-{middle})/{width / 9})^2)", math.sqrt(math.pi) * width / 9),
        (f"t<{start}?1/sqrt(t):0", 2 * math.sqrt(start)),
        ("t<4&&sin(14*pi*t)>0.5", 4 / 3),
        ("t<4?sin(100*pi*t)^2:0", 2),
        (f"sign(t-{start})-sign(t-{end})", 2 * width),
        (f"abs(t-x-{start})<{width / 2}", width),
    ])  # fmt: skip


@pytest.mark.parametrize("seed", seeds(32))
def test_the_heat_that_goes_in_is_the_loads_integral(seed):
    rng = random.Random(seed)
    load, integral = pulse(rng)
    grid = "grid:3x3,size=1x1" + rng.choice(["", ",element=quad"])
    where = rng.choice(["--heat-source '", "--flux 'ymax="])
    steps = rng.choice([1, 4, 10, 37])
    line = f"heat {grid} --conductivity 1e4 {where}{load}' --end-time 10 --steps {steps}"
    run(f"{line} --output t.csv", 1 + seed % 2)
    found = np.loadtxt("t.csv", delimiter=",", skiprows=1)[:, -1].reshape(3, 3)
    assert np.array([1, 2, 1]) @ found @ [1, 2, 1] / 16 == pytest.approx(integral, rel=1e-4), line


def test_loads_that_are_not_defined_everywhere():
    line = "heat grid:2x2,size=1x1 --end-time 1 --steps 10 --heat-source"
    assert "is inf at t = 0" in refusal(f"{line} 1/t")
    result = run(f"{line} 'max(0,sqrt(t-0.75))'")["result"]
    assert result["maximum"] == pytest.approx(1 / 12, rel=1e-3)
