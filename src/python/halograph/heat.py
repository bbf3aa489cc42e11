"""Heat problems on a mesh: their options, their solution and their systems."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from halograph._arrays import Integers, Reals, copy_of
from halograph._frames import frame
from halograph._library import Pointer, ffi, lib, text_of
from halograph._options import FileName, c_string, options_from, spell
from halograph._scratch import Scratch, scratch_folder
from halograph.errors import BadInputError
from halograph.matrix import read_part

if TYPE_CHECKING:
    from pandas import DataFrame

    from halograph.mesh import Mesh

Figures = dict[str, dict[str, float]]

# These are in the order of hlg_heat_figure and of hlg_balance_term.
_SIDE_FIGURES = ("area", "heat_flow", "minimum", "mean", "maximum")
_REGION_FIGURES = ("volume", "power", "minimum", "mean", "maximum")
_BALANCE_TERMS = ("inflow", "source", "stored", "relative_error")


@dataclass(frozen=True, eq=False)
class HeatResult:
    """The final `temperature` of each of `vertices`, and the figures of the program's report.

    `sides` and `regions` are by name, as in sides["air"]["heat_flow"]. `history` has a column by
    name, with a row for each step, if it was asked for. `picture` is a PNG, which a notebook shows.
    """

    vertices: Integers
    temperature: Reals
    probes: Reals
    sides: Figures
    regions: Figures
    balance: dict[str, float]
    history: dict[str, Reals] | None
    steps: int
    iterations: int
    nonlinear_iterations: int
    relative_residual: float
    error_estimate: float
    picture: bytes | None = field(repr=False)

    def to_pandas(self, table: str = "temperature") -> DataFrame:
        """Returns "temperature" by vertex, "sides" or "regions" by name, or "history" by step."""
        if table == "temperature":
            return frame({"vertex": self.vertices, "temperature": self.temperature})
        if table in ("sides", "regions"):
            return frame(getattr(self, table)).T
        if table == "history" and self.history is not None:
            return frame(self.history)
        raise BadInputError(
            f"there is no table {table!r}: the tables are temperature, sides, regions and, after "
            "heat(history=True), history"
        )

    def _repr_png_(self) -> bytes | None:
        return self.picture


def _rules(keyword: str, given: object) -> list[str]:
    """Spells a keyword's value as the rules NAME=VALUE that the program takes."""
    rules = []
    for name, value in given.items() if isinstance(given, Mapping) else [(None, given)]:
        text = spell(value)
        if keyword == "conductivity" and isinstance(value, tuple | list | np.ndarray):
            text = f"diag({text})"
        rules.append(text if name is None else f"{name}={text}")
    return rules


@contextlib.contextmanager
def _problem(mesh: Mesh, keywords: Mapping[str, Any]) -> Iterator[Pointer]:
    options: dict[str, object] = {}
    for keyword, given in keywords.items():
        if given is None:
            continue
        if keyword == "probes":
            options["probe"] = [spell(point) for point in given]
        else:
            options[keyword] = _rules(keyword, given)
    made = mesh._session.create("heat", mesh._resource, lib.hlg_heat_create, options_from(options))
    try:
        yield made.pointer
    finally:
        made.free()


def _figures(heat: Pointer, table: int, names: tuple[str, ...]) -> Figures:
    return {
        text_of(lib.hlg_heat_name(heat, table, index)): {
            name: lib.hlg_heat_get(heat, table, index, figure) for figure, name in enumerate(names)
        }
        for index in range(lib.hlg_heat_count(heat, table))
    }


def _history(heat: Pointer) -> dict[str, Reals] | None:
    rows, columns = ffi.new("int64_t *"), ffi.new("int64_t *")
    lent = lib.hlg_heat_history(heat, rows, columns)
    if not lent:
        return None
    table = copy_of(lent, rows[0] * columns[0], np.float64).reshape(rows[0], columns[0])
    return {text_of(lib.hlg_heat_history_name(heat, i)): table[:, i] for i in range(columns[0])}


def _result(mesh: Mesh, heat: Pointer, solution: Pointer, scratch: Scratch) -> HeatResult:
    probe_count = ffi.new("int64_t *")
    probes = lib.hlg_heat_probes(heat, probe_count)
    return HeatResult(
        vertices=mesh._order.ids,
        temperature=mesh._order.gather(lib.hlg_solution_values(solution), np.float64),
        probes=copy_of(probes, probe_count[0], np.float64),
        sides=_figures(heat, lib.HLG_HEAT_SIDES, _SIDE_FIGURES),
        regions=_figures(heat, lib.HLG_HEAT_REGIONS, _REGION_FIGURES),
        balance={name: lib.hlg_heat_balance(heat, i) for i, name in enumerate(_BALANCE_TERMS)},
        history=_history(heat),
        steps=int(lib.hlg_solution_get(solution, lib.HLG_SOLUTION_STEPS)),
        iterations=int(lib.hlg_solution_get(solution, lib.HLG_SOLUTION_ITERATIONS)),
        nonlinear_iterations=int(
            lib.hlg_solution_get(solution, lib.HLG_SOLUTION_NONLINEAR_ITERATIONS)
        ),
        relative_residual=lib.hlg_solution_get(solution, lib.HLG_SOLUTION_RELATIVE_RESIDUAL),
        error_estimate=lib.hlg_solution_get(solution, lib.HLG_SOLUTION_ERROR_ESTIMATE),
        picture=scratch.read("heat.png") or None,
    )


def solve_heat(
    mesh: Mesh,
    keywords: Mapping[str, Any],
    outputs: list[FileName],
    history: bool,
    picture: bool | None,
    verify: bool,
    time_limit: float | None,
) -> HeatResult:
    """Does the work of `Mesh.heat`."""
    session = mesh._session
    with scratch_folder(session.ranks) as scratch:
        # The library keeps a history only if it has a file to write it to.
        history_path = os.fsdecode(scratch.path("history.csv")) if history else None
        with _problem(mesh, {**keywords, "history": history_path}) as heat:
            for path in outputs:
                session.call(lib.hlg_heat_output, heat, c_string(path))
            if picture:
                session.call(lib.hlg_heat_output, heat, scratch.path("heat.png"))
            elif picture is None and session.ranks.count == 1:
                with contextlib.suppress(BadInputError):  # The mesh is not flat.
                    session.call(lib.hlg_heat_output, heat, scratch.path("heat.png"))

            lent = ffi.new("hlg_solution **")
            if error := session.attempt(lib.hlg_heat_solve, heat, lent, time_limit=time_limit):
                if lent[0]:
                    error.partial = _result(mesh, heat, lent[0], scratch)
                raise error
            result = _result(mesh, heat, lent[0], scratch)
            if verify:
                session.call(lib.hlg_heat_verify, heat)
            return result


def assemble_heat(mesh: Mesh, keywords: Mapping[str, Any], time: float) -> tuple[Any, Reals]:
    """Does the work of `Mesh.assemble`."""
    session = mesh._session
    with _problem(mesh, keywords) as heat:
        (matrix,) = session.fetch(lib.hlg_heat_assemble, heat, time, outputs=["hlg_matrix *"])
        return (
            read_part(session, matrix, lib.HLG_PART_MATRIX),
            read_part(session, matrix, lib.HLG_PART_RHS),
        )
