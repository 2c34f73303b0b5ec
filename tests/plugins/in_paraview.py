"""Runs the filter in ParaView. Usage: pvpython in_paraview.py FOLDER"""

import sys
from pathlib import Path

import numpy as np
from paraview import servermanager, simple
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData
from vtkmodules.vtkIOXML import vtkXMLPolyDataWriter

import buckram

ROOT = Path(__file__).resolve().parents[2]
FOLDER = Path(sys.argv[1])


def series(name, frames, cells, prescribed=0):
    """A reader of frames that are ten seconds apart."""
    rows = ""
    for k, positions in enumerate(frames):
        data, points, polygons = vtkPolyData(), vtkPoints(), vtkCellArray()
        points.SetData(numpy_to_vtk(np.array(positions, float), deep=True))
        for cell in cells:
            polygons.InsertNextCell(len(cell), cell)
        data.SetPoints(points)
        data.SetPolys(polygons)
        body = numpy_to_vtk(np.resize(prescribed, len(positions)), deep=True)
        body.SetName("body")
        data.GetPointData().AddArray(body)
        writer = vtkXMLPolyDataWriter()
        writer.SetInputData(data)
        writer.SetFileName(str(FOLDER / f"{name}_{k}.vtp"))
        writer.Write()
        rows += f'<DataSet timestep="{10 * k}" file="{name}_{k}.vtp"/>'
    path = FOLDER / f"{name}.pvd"
    path.write_text(f'<VTKFile type="Collection"><Collection>{rows}</Collection></VTKFile>')
    return simple.PVDReader(FileName=str(path))


def arrays_at(source, time):
    source.UpdatePipeline(time)
    data = source.GetClientSideObject().GetOutputDataObject(0)
    fields = data.GetPointData()
    found = {a.GetName(): a for a in map(fields.GetArray, range(fields.GetNumberOfArrays()))}
    found["points"] = data.GetPoints().GetData()
    return {name: np.array(vtk_to_numpy(array)) for name, array in found.items()}


def falling(z):
    """A quad, and a triangle whose lowest corner is at z."""
    quad = [[-2, -2, 0], [2, -2, 0], [2, 2, 0], [-2, 2, 0]]
    return [*quad, [1, 0, z], [1, 0.1, z + 5], [1.1, 0, z + 5]]


def check_known_answers():
    cells = [[0, 1, 2, 3], [4, 5, 6]]
    reader = series("fall", map(falling, (2, 1, -3, -3.5)), cells, [1, 1, 1, 1, 0, 0, 0])
    for source in (reader, simple.AppendDatasets(Input=reader)):  # The second is a grid.
        collisions = simple.BuckramCollisions(Input=source)
        for time, collides in ((20, 1), (0, 0), (30, 0), (10, 0), (25, 1), (99, 0)):
            assert arrays_at(collisions, time)["collides"][4] == collides, time
        found = arrays_at(collisions, 20)
        assert np.allclose(found["toi"][4:], [0.25, 1, 1]), found
        assert np.array_equal(found["points"], falling(-3))
        collisions.Thickness = 1.5
        assert np.isclose(arrays_at(collisions, 10)["toi"][4], 0.5, atol=0.01)
        collisions.Thickness, collisions.Resolve, collisions.PrescribedArray = 0, 1, "body"
        found = arrays_at(collisions, 20)
        assert not found["correction"][:4].any()
        assert found["correction"][4, 2] > 3
        assert found["zone"][4] == 0


def check_a_changing_mesh_is_refused():
    reader = series("grow", [falling(1), [*falling(1), [9, 9, 9]]], [[0, 1, 2]])
    collisions = simple.BuckramCollisions(Input=reader)
    print("An error about 7 and 8 points is due:", flush=True)
    assert "collides" not in arrays_at(collisions, 10)
    assert "collides" in arrays_at(collisions, 0)


def check_and_draw_a_large_step():
    start, end = (buckram.read_mesh(ROOT / "data/twist" / f"t{k}.ply") for k in (0, 1))
    reader = series("twist", [start.positions, end.positions], start.faces.tolist())
    collisions = simple.BuckramCollisions(Input=reader)
    hits = buckram.Scene(start).detect(start, end, safe_times=True)
    found = arrays_at(collisions, 10)
    assert np.array_equal(found["toi"], hits.safe_times)
    colliding = np.union1d(hits.vertex_face, hits.edge_edge)
    assert len(colliding) and np.array_equal(np.flatnonzero(found["collides"]), colliding)

    view = simple.CreateRenderView(ViewSize=[900, 500])
    simple.GetTimeKeeper().Time = view.ViewTime = 10
    display = simple.Show(collisions, view)
    assert display.ColorArrayName[1] == "collides"
    display.SetScalarBarVisibility(view, True)
    simple.Render(view)
    view.GetActiveCamera().Zoom(1.4)
    simple.SaveScreenshot(str(FOLDER / "paraview.png"), view)
    picture = servermanager.Fetch(simple.PNGSeriesReader(FileNames=[str(FOLDER / "paraview.png")]))
    red, _, blue = vtk_to_numpy(picture.GetPointData().GetScalars())[:, :3].T.astype(int)
    assert (red > blue + 60).sum() > 2000


simple.LoadPlugin(str(ROOT / "plugins/paraview/buckram_paraview.py"), ns=vars(simple))
check_known_answers()
check_a_changing_mesh_is_refused()
check_and_draw_a_large_step()
print(f"{simple.GetParaViewSourceVersion()}: passed")
