"""Temperature files as VTK and Pillow read them."""

import numpy as np
import pytest

from harness import TINY_PIECES, oracle, run
from meshes import box_mesh, write_gmsh
from test_heat import temperatures


def vtk_to_numpy(array):
    return oracle("vtkmodules.util.numpy_support").vtk_to_numpy(array)


def read_with_vtk(time=None):
    reader = oracle("vtkmodules.vtkIOHDF").vtkHDFReader()
    reader.SetFileName("t.vtkhdf")
    reader.UpdateInformation()
    pipeline = oracle("vtkmodules.vtkCommonExecutionModel").vtkStreamingDemandDrivenPipeline
    times = reader.GetOutputInformation(0).Get(pipeline.TIME_STEPS())
    reader.Update() if time is None else reader.UpdateTimeStep(time)
    return reader.GetOutput(), times


@pytest.mark.parametrize(
    "kinds", ["tri+quad", "tri6", "tet10", "hex+prism", "pyramid", "grid:4x3x2,size=1x1x1"]
)
def test_vtk_reads_the_cells_and_temperatures(kinds):
    given = kinds if ":" in kinds else write_gmsh(box_mesh(kinds, 2))
    *places, found = temperatures(
        f"{given} --dirichlet all=x+y*y --output t.vtkhdf {TINY_PIECES}", ranks=3
    )
    grid, times = read_with_vtk()
    assert not times
    assert np.array_equal(vtk_to_numpy(grid.GetPoints().GetData()).T, places)
    assert np.array_equal(vtk_to_numpy(grid.GetPointData().GetArray("temperature")), found)
    sizes = oracle("vtkmodules.vtkFiltersVerdict").vtkCellSizeFilter()
    sizes.SetInputData(grid)
    sizes.Update()
    measures = [
        vtk_to_numpy(sizes.GetOutput().GetCellData().GetArray(name)) for name in ("Area", "Volume")
    ]
    assert np.abs(measures).sum() == pytest.approx(1)
    if "prism" in kinds:  # The other solids are given both ways. VTK 9.7 turns prisms round.
        version = oracle("vtkmodules.vtkCommonCore").vtkVersion()
        is_new = (version.GetVTKMajorVersion(), version.GetVTKMinorVersion()) >= (9, 7)
        assert (np.min(measures) < 0) == is_new


def test_vtk_reads_the_time_steps():
    line = "heat grid:5x4,element=tri --heat-source 2 --initial 1 --end-time 5 --steps 5"
    run(f"{line} --output-every 2 --output t.vtkhdf", ranks=3)
    assert read_with_vtk()[1] == (0, 2, 4, 5)
    for time in (0, 2, 5):
        grid, _ = read_with_vtk(time)
        assert grid.GetNumberOfCells() == 24
        assert vtk_to_numpy(grid.GetPointData().GetArray("temperature")) == pytest.approx(
            1 + 2 * time
        )


@pytest.mark.parametrize("element", ["", ",element=quad"])
def test_a_picture_is_lighter_where_it_is_hotter(element):
    run(f"heat grid:9x5{element} --dirichlet all=x+y --output t.png", ranks=3)
    grey = np.asarray(oracle("PIL.Image").open("t.png").convert("L"), dtype=int)
    field, scale = grey[20:420, 20:820], grey[20:420, 850]
    assert (np.diff(field[::40, ::40], axis=1) > 0).all()
    assert (np.diff(field[::40, ::40], axis=0) < 0).all()
    assert (field[0, -1], field[-1, 0]) == pytest.approx((scale[0], scale[-1]), abs=2)
