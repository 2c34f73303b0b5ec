"""Runs simulators.json with Newton's VBD solver and its self-contact, on the CPU."""

import newton
import numpy as np
import warp as wp
from numpy.typing import NDArray

from peer_job import Job, play, read_job


def build_model(job: Job) -> newton.Model:
    cloth, material = job.cloth, job.material
    corners = cloth.positions[cloth.triangles]
    spacing = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).min()
    # Newton's hinge energy is ke |e| a^2 / 2, and a plate's is about D a^2 / 2 on a square grid.
    hinge = material["bending"] / spacing
    builder = newton.ModelBuilder(up_axis="Y", gravity=tuple(job.gravity))
    builder.add_cloth_mesh(
        pos=wp.vec3(),
        rot=wp.quat_identity(),
        scale=1.0,
        vel=wp.vec3(),
        vertices=cloth.positions.tolist(),
        indices=cloth.triangles.ravel().tolist(),
        density=material["density"],
        # Lame's constants of a film whose Poisson ratio is 0.
        tri_ke=material["shear"],
        tri_ka=0.0,
        tri_kd=material["damping"] * material["shear"] / 2,
        edge_ke=hinge,
        edge_kd=material["damping"] * hinge,
        particle_radius=material["thickness"],
    )
    for pin in job.pins:
        builder.particle_mass[pin] = 0.0
    stiffness = job.settings["contact_stiffness"]
    builder.add_shape_sphere(
        -1,
        xform=wp.transform(wp.vec3(*job.ball_centre), wp.quat_identity()),
        radius=job.ball_radius,
        cfg=newton.ModelBuilder.ShapeConfig(ke=stiffness, kd=0.0, mu=material["friction"]),
    )
    builder.color(include_bending=True)
    model = builder.finalize()
    model.soft_contact_ke, model.soft_contact_kd = stiffness, 0.0
    model.soft_contact_mu = material["friction"]
    return model


def main(job: Job) -> None:
    wp.set_device("cpu")
    model, substeps = build_model(job), job.settings["substeps"]
    solver = newton.solvers.SolverVBD(
        model,
        iterations=job.settings["iterations"],
        particle_enable_self_contact=True,
        particle_self_contact_margin=job.material["thickness"],
        particle_self_contact_gap=job.settings["gap"],
        # By default, contacts within two rings are ignored, and tight folds then intersect.
        particle_topological_contact_filter_threshold=1,
    )
    states, control = [model.state(), model.state()], model.control()
    pipeline = newton.CollisionPipeline(model)
    contacts = pipeline.contacts()

    # A graph keeps Python out of the time, and recording it compiles the kernels. It needs an even
    # number of substeps, to end in the state that it began with.
    with wp.ScopedCapture() as capture:
        for _ in range(substeps):
            states[0].clear_forces()
            pipeline.collide(states[0], contacts)
            solver.step(*states, control, contacts, job.frame_seconds / substeps)
            states.reverse()

    def advance() -> NDArray[np.float64]:
        wp.capture_launch(capture.graph)
        return np.asarray(states[0].particle_q.numpy(), np.float64)

    play(job, advance, version=f"{newton.__version__}, Warp {wp.__version__}")


if __name__ == "__main__":
    main(read_job())
