"""Says what a backend really runs on, so that no figure of a CPU passes for a GPU's."""

from programs import Programs, Report

NO_OPENCL = "no OpenCL device is usable"


def has_opencl(programs: Programs) -> bool:
    devices = programs.buckram("devices", "--backend=cpu")["devices"]
    return any(not device["defect"] for device in devices)


def identify(programs: Programs, backend: list[str]) -> Report:
    """The device that the options select."""
    survey = programs.buckram("devices", *backend)
    listed = [survey["cpu"]] if survey["backend"] == "cpu" else survey["devices"]
    chosen = next(device for device in listed if device["name"] == survey["device"])
    return {"backend": survey["backend"], **chosen}


def describe(device: Report) -> str:
    if device["backend"] == "cpu":
        return f"{device['name']} ({device['platform']}, threads: {device['threads']})"
    kind = "a GPU" if device["is_gpu"] else "NOT a GPU"
    return f"{kind}: {device['name']} ({device['platform']}, driver {device['driver']})"
