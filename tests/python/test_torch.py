"""Real tensors, and the losses. PyTorch is optional, so CI skips these."""

import runpy

import numpy as np
import pytest

from buckram import _arrays
from samples import FACES, FLOOR, ROOT, X0, X1, contents, scene, sheet

torch = pytest.importorskip("torch")
losses = pytest.importorskip("buckram.torch")

GARMENT = ROOT.parent / "shared/garment"
CORNERS = np.array([[1.0, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]])
SIDES = np.array(
    [[0, 2, 4], [2, 1, 4], [1, 3, 4], [3, 0, 4], [2, 0, 5], [1, 2, 5], [3, 1, 5], [0, 3, 5]]
)


def random(*shape, scale=1.0, seed=0):
    return scale * torch.from_numpy(np.random.default_rng(seed).normal(size=shape))


@pytest.fixture
def octahedron():
    return scene(CORNERS, SIDES)


@pytest.mark.parametrize("scalar", [torch.float32, torch.float64])
def test_tensors_are_read_in_place(scalar):
    wide = random(8, 7).to(scalar)
    for x in (wide[:4, :3].clone(), wide[::2, 2:5], torch.nn.Parameter(wide).detach()[4:, 4:]):
        assert _arrays.view(_arrays.points(x, "x")).data == x.data_ptr()
        assert contents(scene().resolve(X0, x)) == contents(scene().resolve(X0, x.numpy()))


def test_odd_tensors():
    x1, expected = torch.tensor(X1), contents(scene().detect(X0, X1))
    negated = torch.complex(x1, -x1).conj().imag
    for x in (x1.half(), x1.T.contiguous().T, negated):
        assert contents(scene(faces=torch.tensor(FACES)).detect(X0, x)) == expected
    for x, message in [
        (x1.bfloat16(), r"x1 .*bfloat16.*\.float\(\)"),
        (x1.clone().requires_grad_(), r"x1 requires grad.*\.detach\(\)"),
        (x1.to("meta"), "x1 cannot be read"),
        (x1.to_sparse(), "x1 cannot be read"),
    ]:
        with pytest.raises(TypeError, match=message):
            scene().detect(X0, x)


def test_known_distances_and_loss(octahedron):
    body, points = torch.tensor(CORNERS), torch.tensor([[0.1, 0.1, 0.1], [3, 0, 0]]).double()
    depth = 0.7 / 3**0.5
    assert losses.signed_distances(octahedron, body, points).tolist() == pytest.approx([-depth, 2])
    loss = losses.penetration(octahedron, body, points, thickness=0.1)
    assert loss.item() == pytest.approx((0.1 + depth) ** 2)


@pytest.mark.parametrize("batches", [((), ()), ((), (2,)), ((2,), ()), ((2, 1), (2,))])
def test_the_gradients_of_distances(octahedron, batches):
    body = (torch.tensor(CORNERS) + random(*batches[0], 6, 3, scale=0.1)).requires_grad_()
    cloth = random(*batches[1], 12, 3, scale=0.6, seed=1).requires_grad_()
    distances = losses.signed_distances(octahedron, body, cloth)
    assert distances.shape == (*np.broadcast_shapes(*batches), 12)
    assert distances.min() < 0 < distances.max()
    for function in (losses.signed_distances, lambda *given: losses.penetration(*given, 0.3)):
        assert torch.autograd.gradcheck(function, (octahedron, body, cloth))


@pytest.mark.parametrize("sides", [SIDES, SIDES[:, ::-1]])
def test_cloth_that_lies_on_the_body_is_pushed_out(sides):
    points = np.vstack([CORNERS, CORNERS[SIDES].mean(axis=1), CORNERS[SIDES[:, :2]].mean(axis=1)])
    cloth = torch.tensor(points + 5, requires_grad=True)
    losses.penetration(scene(CORNERS, sides), torch.tensor(CORNERS + 5), cloth, 0.5).backward()
    assert cloth.grad.norm(dim=1).tolist() == pytest.approx([1] * len(points))
    assert (cloth.grad.numpy() * points).sum(axis=1).max() < -0.5


@pytest.mark.parametrize("scalar", [torch.float32, torch.float16, torch.bfloat16])
def test_narrow_types(octahedron, scalar):
    body = torch.tensor(CORNERS, dtype=scalar, requires_grad=True)
    cloth = random(3, 9, 3, scale=0.5).to(scalar).requires_grad_()
    wide = [x.detach().double().requires_grad_() for x in (body, cloth)]
    loss, expected = (losses.penetration(octahedron, *x, 0.1) for x in ((body, cloth), wide))
    (loss.sum() + expected.sum()).backward()
    torch.testing.assert_close(loss, expected.float())
    for narrow, x in zip((body, cloth), wide, strict=True):
        torch.testing.assert_close(narrow.grad, x.grad.to(scalar))


def test_an_unknown_derivative_is_an_error(octahedron):
    cloth = random(5, 3).requires_grad_()
    distances = losses.signed_distances(octahedron, torch.tensor(CORNERS), cloth)
    (gradient,) = torch.autograd.grad(distances.sum(), cloth, create_graph=True)
    with pytest.raises(RuntimeError, match="no second derivative"):
        (gradient.sum() + cloth.sum()).backward()


def test_bad_arguments(octahedron):
    body, cloth = torch.tensor(CORNERS), random(2, 5, 3)
    assert losses.penetration(octahedron, body, cloth[:0]).shape == (0,)
    for arguments, error, message in [
        ((octahedron, cloth, body), ValueError, "body has 5 vertices, but its scene has 6"),
        ((octahedron, CORNERS, cloth), TypeError, "body must be a tensor of floats, not ndarray"),
        ((octahedron, body, cloth[..., :2]), ValueError, r"cloth has the shape \(2, 5, 2\)"),
        ((octahedron, body.expand(3, 6, 3), cloth), ValueError, "batches do not match"),
        ((octahedron, body, cloth * np.nan), ValueError, "nan"),
        ((octahedron, body, cloth, -1), ValueError, "thickness is -1"),
        ((body, body, cloth), TypeError, "scene must be a Scene"),
        ((scene(obstacles=FLOOR), body, cloth), ValueError, "body alone"),
        ((scene([*CORNERS, [0, 0, 0]], SIDES), body, cloth), ValueError, "vertex 6 .* no face"),
    ]:
        with pytest.raises(error, match=message):
            losses.penetration(*arguments)


def hovering(*batch):
    """A sheet close above another, which is an obstacle, as is a floor below both."""
    lower, faces = sheet(3)
    upper = lower + np.array([0.13, 0.07, 0.05])
    subject = scene(upper, faces, obstacles=[(lower, faces), (FLOOR[0] - [0, 0, 0.021], FACES)])
    cloth = torch.tensor(upper) + random(*batch, 9, 3, scale=0.005)
    body = torch.tensor(lower) + random(9, 3, scale=0.005, seed=1)
    return subject, cloth.requires_grad_(), body.requires_grad_()


@pytest.mark.parametrize("batch", [(), (2,)])
def test_the_barriers_two_derivatives(batch):
    subject, *both = hovering(*batch)

    def energy(cloth, body):
        return 1e4 * losses.barrier(subject, cloth, 0.09, 0.01, obstacles=[body, None])

    gradients = torch.autograd.grad(energy(*both).sum(), both)
    assert min(gradient.abs().max() for gradient in gradients) > 1
    assert torch.autograd.gradcheck(energy, both)
    assert torch.autograd.gradgradcheck(energy, both)


@pytest.mark.parametrize("scalar", [torch.float32, torch.float64])
def test_the_barrier_is_the_scenes(scalar):
    subject, cloth, _ = hovering(2, 1)
    cloth, v = cloth.detach().to(scalar).requires_grad_(), random(2, 1, 9, 3).to(scalar)
    energies = losses.barrier(subject, cloth, 0.09)
    energies.sum().backward()
    _, product = torch.autograd.functional.hvp(
        lambda x: losses.barrier(subject, x, 0.09).sum(), cloth, v
    )
    for k in range(2):
        terms = subject.barrier(cloth[k, 0].detach(), 0.09)
        assert terms.energy > 0 and energies[k, 0] == torch.tensor(terms.energy, dtype=scalar)
        assert torch.equal(cloth.grad[k, 0], torch.tensor(terms.gradient).to(scalar))
        exact = terms.hessian_times(v[k, 0], projected=False)
        torch.testing.assert_close(product[k, 0], torch.tensor(exact).to(scalar))


def test_what_the_barrier_refuses():
    subject, cloth, body = hovering(2)
    assert losses.barrier(subject, cloth[:0], 0.09).shape == (0,)
    total = losses.barrier(subject, cloth, 0.09)
    with pytest.raises(RuntimeError, match="no third derivative"):
        for _ in range(3):
            (total,) = torch.autograd.grad(total.square().sum(), cloth, create_graph=True)
    lowered = cloth - torch.tensor([0, 0.03])[:, None, None] * torch.tensor([0, 0, 1])
    with pytest.raises(ValueError, match=r"at \[1\] of the batch, .*(vertex|edge)"):
        losses.barrier(subject, lowered, 0.09, 0.03)
    with pytest.raises(ValueError, match="obstacles has 1 entries, but the scene has 2"):
        losses.barrier(subject, cloth, 0.09, obstacles=[body])
    with pytest.raises(ValueError, match=r"obstacles\[0\] has 8 vertices"):
        losses.barrier(subject, cloth, 0.09, obstacles=[body[1:], None])


@pytest.mark.skipif(not GARMENT.exists(), reason="../shared is absent")
def test_fitting_pulls_the_predicted_dress_out_of_the_body():
    """Smooth offsets are fitted to four frames at once. `pytest -s` shows the counts."""
    unpack, chosen = runpy.run_path(GARMENT / "unpack"), [10, 30, 45, 60]
    faces, body_faces = unpack["triangles"]("dress.obj"), unpack["triangles"]("body.obj")
    predicted = unpack["predicted"](unpack["frames"]("dress-kick.pc2")[:61], faces)
    predicted = torch.tensor(np.array(predicted)[chosen], dtype=torch.float32)
    body = torch.tensor(unpack["frames"]("body-kick.pc2")[chosen], dtype=torch.float32)
    subject, ends = scene(body[0], body_faces), faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).T

    offsets = torch.zeros_like(predicted, requires_grad=True)
    optimiser = torch.optim.SGD([offsets], lr=0.3, momentum=0.5)
    for _ in range(20):
        optimiser.zero_grad()
        roughness = (offsets[:, ends[0]] - offsets[:, ends[1]]).square().sum()
        inside = losses.penetration(subject, body, predicted + offsets, thickness=0.002)
        (inside.sum() + 0.01 * offsets.square().sum() + 0.01 * roughness).backward()
        optimiser.step()

    before, after = (
        (losses.signed_distances(subject, body, x) < 0).sum(dim=1)
        for x in (predicted, predicted + offsets)
    )
    largest = offsets.detach().norm(dim=2).max()
    print(
        f"vertices inside: {before.tolist()}, then {after.tolist()}; largest offset {largest:.4f}"
    )
    assert before.min() > 800 and after.max() == 0 and largest < 0.02
