"""A ParaView filter that colours what collides between the previous time step and the one shown.

Load it with Tools > Manage Plugins > Load New. It needs the Python package `buckram`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from paraview.util.vtkAlgorithm import VTKPythonAlgorithmBase, smdomain, smproperty, smproxy
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
from vtkmodules.vtkFiltersCore import vtkTriangleFilter
from vtkmodules.vtkFiltersGeometry import vtkDataSetSurfaceFilter

try:
    import buckram
except ImportError as cause:
    raise ImportError(f"ParaView's Python needs the package buckram ({cause})") from cause


def points_of(data: Any) -> NDArray[Any]:
    if not data.GetNumberOfPoints():
        return np.empty((0, 3))
    return np.array(vtk_to_numpy(data.GetPoints().GetData()))


def surface_of(data: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The points that can collide, and the triangles and edges that join those."""
    used = np.arange(data.GetNumberOfPoints())
    if len(used) and not data.IsA("vtkPolyData"):
        skin = vtkDataSetSurfaceFilter()
        skin.SetInputData(data)
        skin.PassThroughPointIdsOn()
        skin.SetOriginalPointIdsName("buckram_ids")
        skin.SetNonlinearSubdivisionLevel(0)
        skin.Update()
        data = skin.GetOutput()
        ids = data.GetPointData().GetArray("buckram_ids")
        used = used[:0] if ids is None else np.array(vtk_to_numpy(ids))
    if not len(used):
        return used, used, used
    splitter = vtkTriangleFilter()
    splitter.SetInputData(data)
    splitter.Update()
    split = splitter.GetOutput()
    faces, edges = (
        np.array(vtk_to_numpy(cells.GetConnectivityArray())).reshape(-1, width)
        for cells, width in ((split.GetPolys(), 3), (split.GetLines(), 2))
    )
    return used, faces, edges


def cells_of(data: Any) -> list[NDArray[Any]]:
    if data.IsA("vtkPolyData"):
        lists = [data.GetVerts(), data.GetLines(), data.GetPolys(), data.GetStrips()]
    else:
        lists = [data.GetCells()] if data.IsA("vtkUnstructuredGrid") else []
    return [vtk_to_numpy(cells.GetConnectivityArray()) for cells in lists if cells is not None]


def check_same_mesh(start: Any, end: Any) -> None:
    counts = start.GetNumberOfPoints(), end.GetNumberOfPoints()
    if counts[0] != counts[1]:
        raise ValueError(f"the mesh goes from {counts[0]} points to {counts[1]} in this step")
    if not all(map(np.array_equal, cells_of(start), cells_of(end))):
        raise ValueError("the mesh's cells change in this step")


def add_point_array(data: Any, name: str, used: NDArray[Any], values: Any, rest: float) -> None:
    spread = np.full((data.GetNumberOfPoints(), *values.shape[1:]), rest, values.dtype)
    spread[used] = values
    array = numpy_to_vtk(spread, deep=True)
    array.SetName(name)
    data.GetPointData().AddArray(array)


@smproxy.filter(name="BuckramCollisions", label="Buckram Collisions")
@smproperty.input(name="Input")
@smdomain.datatype(dataTypes=["vtkPointSet"], composite_data_supported=False)
class BuckramCollisions(VTKPythonAlgorithmBase):
    """Runs twice for a time step: it keeps the previous one, and then asks for the one shown."""

    def __init__(self) -> None:
        super().__init__(inputType="vtkPointSet", outputType="vtkPointSet")
        self._thickness = 0.0
        self._prescribed_array = ""
        self._resolves = self._welds = False
        self._start: Any = None

    @smproperty.doublevector(name="Thickness", default_values=0.0)
    def SetThickness(self, thickness: float) -> None:
        """The whole gap within which surfaces collide."""
        self._thickness = thickness
        self.Modified()

    @smproperty.stringvector(name="PrescribedArray", default_values="")
    def SetPrescribedArray(self, name: str | None) -> None:
        """A point array that is non-zero on obstacles and pins."""
        self._prescribed_array = name or ""
        self.Modified()

    @smproperty.intvector(name="Weld", default_values=0)
    @smdomain.xml('<BooleanDomain name="bool"/>')
    def SetWeld(self, welds: int) -> None:
        """Treats points that coincide as one."""
        self._welds = bool(welds)
        self.Modified()

    @smproperty.intvector(name="Resolve", default_values=0)
    @smdomain.xml('<BooleanDomain name="bool"/>')
    def SetResolve(self, resolves: int) -> None:
        """Adds the correction that removes the step's collisions, and its impact zones."""
        self._resolves = bool(resolves)
        self.Modified()

    def RequestDataObject(self, request: Any, inputs: Any, outputs: Any) -> int:
        given, output = self.GetInputData(inputs, 0, 0), self.GetOutputData(outputs, 0)
        if output is None or output.GetClassName() != given.GetClassName():
            outputs.GetInformationObject(0).Set(given.DATA_OBJECT(), given.NewInstance())
        return 1

    def RequestUpdateExtent(self, request: Any, inputs: Any, outputs: Any) -> int:
        source, wanted = inputs[0].GetInformationObject(0), outputs.GetInformationObject(0)
        if times := source.Get(Pipeline.TIME_STEPS()):
            has_time = wanted.Has(Pipeline.UPDATE_TIME_STEP())
            time = wanted.Get(Pipeline.UPDATE_TIME_STEP()) if has_time else times[0]
            shown = int(np.searchsorted(times, time, side="right")) - 1
            index = shown - 1 if self._start is None else shown
            source.Set(Pipeline.UPDATE_TIME_STEP(), times[max(index, 0)])
        return 1

    def RequestData(self, request: Any, inputs: Any, outputs: Any) -> int:
        given, output = self.GetInputData(inputs, 0, 0), self.GetOutputData(outputs, 0)
        if self._start is None:
            self._start = given.NewInstance()
            self._start.DeepCopy(given)
            request.Set(Pipeline.CONTINUE_EXECUTING(), 1)
            return 1
        request.Remove(Pipeline.CONTINUE_EXECUTING())
        start, self._start = self._start, None
        output.ShallowCopy(given)
        self._colour(start, output)
        return 1

    def _prescribed(self, data: Any, used: NDArray[Any]) -> NDArray[Any] | None:
        if not self._prescribed_array:
            return None
        array = data.GetPointData().GetArray(self._prescribed_array)
        if array is None or array.GetNumberOfComponents() != 1:
            raise ValueError(f"no scalar point array is named '{self._prescribed_array}'")
        return np.flatnonzero(vtk_to_numpy(array)[used])

    def _colour(self, start: Any, end: Any) -> None:
        check_same_mesh(start, end)
        used, faces, edges = surface_of(start)
        x0, x1 = points_of(start)[used], points_of(end)[used]
        pinned = self._prescribed(end, used)
        with buckram.Scene(x0, faces, edges=edges, pinned=pinned, weld=self._welds) as scene:
            hits = scene.detect(x0, x1, thickness=self._thickness, safe_times=True)
            assert hits.safe_times is not None
            collides = hits.safe_times < 1
            collides[hits.vertex_face] = collides[hits.edge_edge] = True  # Some at t = 1.
            add_point_array(end, "collides", used, collides.astype(np.uint8), 0)
            add_point_array(end, "toi", used, hits.safe_times, 1)
            if self._resolves:
                result = scene.resolve(x0, x1, thickness=self._thickness)
                add_point_array(end, "correction", used, result.positions - x1.astype(float), 0)
                add_point_array(end, "zone", used, result.zones, -1)
        end.GetPointData().SetActiveScalars("collides")
