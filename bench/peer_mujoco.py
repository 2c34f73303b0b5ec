"""Runs simulators.json with a MuJoCo flex: the discrete integrator, and IPC contact."""

import math
import os

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from peer_job import Job, play, read_job


def words(values: ArrayLike) -> str:
    return " ".join(map(str, np.ravel(values).tolist()))


def describe(job: Job) -> str:
    cloth, material, settings = job.cloth, job.material, job.settings
    a, b, c = cloth.positions[cloth.triangles.T]
    area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
    # The shell whose stretch E t and bending E t^3 / 12 are the scene's.
    shell = math.sqrt(12 * material["bending"] / material["stretch"])
    radius = material["thickness"] / 2
    return f"""
    <mujoco>
      <option timestep="{job.frame_seconds / settings["substeps"]}" gravity="{words(job.gravity)}"
              integrator="discrete" solver="{settings["solver"]}"
              tolerance="{settings["tolerance"]}" iterations="{settings["iterations"]}"/>
      <size memory="1G"/>
      <worldbody>
        <geom type="sphere" pos="{words(job.ball_centre)}" size="{job.ball_radius + radius}"
              condim="1"/>
        <flexcomp name="sheet" type="direct" dim="2" radius="{radius}"
                  mass="{material["density"] * area}"
                  point="{words(cloth.positions)}" element="{words(cloth.triangles)}">
          <contact ipc="true" selfcollide="auto" condim="1"/>
          <elasticity young="{material["stretch"] / shell}" poisson="0" thickness="{shell}"
                      damping="{material["damping"]}" elastic2d="both"/>
          <pin id="{words(job.pins)}"/>
        </flexcomp>
      </worldbody>
    </mujoco>"""


def main(job: Job) -> None:
    # Without a handler, MuJoCo writes its warnings to a file in the working directory.
    warnings: list[str] = []
    mujoco.set_mju_user_warning(warnings.append)
    model = mujoco.MjModel.from_xml_string(describe(job))
    data = mujoco.MjData(model)
    mujoco.mju_threadpool(data, len(os.sched_getaffinity(0)))

    def advance() -> NDArray[np.float64]:
        mujoco.mj_step(model, data, nstep=job.settings["substeps"])
        # A step leaves the vertices of its start.
        mujoco.mj_kinematics(model, data)
        mujoco.mj_flex(model, data)
        return np.asarray(data.flexvert_xpos)

    play(job, advance, version=mujoco.__version__, warnings=warnings)


if __name__ == "__main__":
    main(read_job())
