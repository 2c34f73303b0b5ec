"""Threads, signals, forks and garbage collection."""

import copy
import gc
import multiprocessing
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

import buckram
from samples import X0, X1, same_bytes, scene, scene_of, swapping_sheets


def thread_count():
    return len(list(Path("/proc/self/task").iterdir()))


def test_results_outlive_steps_and_scenes():
    x0, x1, faces = swapping_sheets(8)
    subject = scene(x0, faces)
    hits, result = subject.detect(x0, x1, contacts=True), subject.resolve(x0, x1)
    kept = copy.deepcopy((hits, result))
    subject.detect(x1, x0, thickness=0.05)
    subject.resolve(x0, x0)
    del subject
    gc.collect()
    assert same_bytes(hits.edge_edge, kept[0].edge_edge)
    assert same_bytes(hits.contacts.normals, kept[0].contacts.normals)
    assert same_bytes(result.zones, kept[1].zones)


def test_closing_and_collection_end_the_threads():
    gc.collect()
    before = thread_count()
    with scene(threads=9) as subject:
        assert thread_count() >= before + 8
    with pytest.raises(ValueError, match="closed"):
        subject.detect(X0, X1)
    subject.close()
    subject = scene(threads=9)
    subject.cycle = subject
    del subject
    gc.collect()
    assert thread_count() < before + 8  # A thread is listed for a moment after it is joined.


@pytest.mark.parametrize("is_shared", [True, False])
def test_threads(is_shared):
    x0, x1, faces = swapping_sheets(8)
    shared = scene(x0, faces)

    def step(k):
        subject = shared if is_shared else scene(x0, faces)
        hits = subject.detect(x0, x1, thickness=k / 1000)
        return hits.edge_edge_toi.tobytes(), subject.resolve(x0, x1, rounds=k).positions.tobytes()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(step, range(1, 13))) == [step(k) for k in range(1, 13)]


def test_a_step_releases_the_gil(twist):
    subject, seen = scene_of(twist[0]), threading.Event()

    def step_until_seen():
        for _ in range(1000):
            if not seen.is_set():
                subject.detect(*twist)

    worker, interval = threading.Thread(target=step_until_seen), sys.getswitchinterval()
    sys.setswitchinterval(1000)  # So the main thread runs only where the worker lets go.
    try:
        worker.start()
        while worker.is_alive():
            if subject._context._is_busy:
                seen.set()
            worker.join(1e-4)
    finally:
        sys.setswitchinterval(interval)
    assert seen.is_set()


@pytest.fixture
def on_processor_time():
    """Calls a handler once the process has worked a little, however busy the machine is."""

    def arm(handler):
        signal.signal(signal.SIGVTALRM, handler)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.02)

    yield arm
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, signal.SIG_DFL)


@pytest.mark.filterwarnings("error")
def test_ctrl_c_cancels_a_step(on_processor_time):
    x0, x1, faces = swapping_sheets(150)
    subject = scene(x0, faces)
    on_processor_time(signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        subject.resolve(x0, x1, thickness=1e-3, friction=0.5)
    result = buckram._lib.bk_scene_result(subject._handle)
    assert buckram._lib.bk_result_earliest(result) == float("inf")  # As after any failed step.
    assert len(subject.detect(x0, x1, earliest=True)) == 1


def test_a_signal_handler_cannot_close_a_running_scene(on_processor_time):
    x0, x1, faces = swapping_sheets(150)
    subject = scene(x0, faces)
    on_processor_time(lambda *_: subject.close())
    with pytest.raises(RuntimeError, match="signal handler"):
        subject.resolve(x0, x1, thickness=1e-3, friction=0.5)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_makes_scenes_of_its_own():
    inherited = scene(threads=2, backend="auto")
    expected = inherited.resolve(X0, X1).positions
    buckram.ccd("edge_edge", X0, X1)

    def child():
        with pytest.raises(RuntimeError, match="before a fork"):
            inherited.detect(X0, X1)
        inherited.close()
        inherited._context._finalizer()
        with pytest.raises(RuntimeError, match="spawn"):
            scene(backend="opencl")
        assert same_bytes(scene(threads=2, backend="auto").resolve(X0, X1).positions, expected)
        assert not buckram.ccd("edge_edge", X0, X1).hit

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(120)
    assert process.exitcode == 0
    assert same_bytes(inherited.resolve(X0, X1).positions, expected)


def test_a_lost_device_is_noticed():
    """The library's side is in tests/faults. Here a scene believes that it had a device."""
    subject = scene()
    context = subject._context
    context.device, context._is_on_opencl = replace(subject.device, backend="opencl"), True
    assert subject.device.backend == "opencl"
    subject.detect(X0, X1)
    assert subject.device.backend == "cpu"


def test_a_warning_outlasts_a_failed_call():
    subject = scene()
    with pytest.raises(MemoryError), subject._context.held():
        subject._context._hooks.warnings = b"the device was lost\n"
        raise MemoryError
    with pytest.warns(buckram.BuckramWarning, match="was lost"):
        subject.detect(X0, X1)
