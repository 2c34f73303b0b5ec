"""Devices, and a bk_context made safe among threads, signals, forks and garbage collection."""

import functools
import os
import sys
import threading
import warnings
import weakref
from collections.abc import Generator, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from ctypes import CFUNCTYPE, addressof, byref, c_int, c_void_p, cast
from dataclasses import dataclass
from types import FrameType
from typing import Any, Literal, TypeAlias, TypeVar

from . import _abi as abi
from ._library import call, lib, text
from ._pickles import reduced, snapshot
from ._values import UINT32_MAX, choice, integer, positive_or_default

Backend: TypeAlias = Literal["auto", "cpu", "opencl"]

_BACKENDS = {
    "auto": abi.BK_BACKEND_AUTO,
    "cpu": abi.BK_BACKEND_CPU,
    "opencl": abi.BK_BACKEND_OPENCL,
}
_Poll = CFUNCTYPE(c_int)
_Owner = TypeVar("_Owner", bound="ContextOwner")

# The process that loaded the OpenCL drivers. A fork of it lacks their threads, and would hang.
_opencl_process: int | None = None
# While a pickle is opened. The original has said all that there is to say of its input.
_is_reopening = ContextVar("is_reopening", default=False)


class BuckramWarning(UserWarning):
    """Input that is legal but suspect, such as vertices that coincide."""


@dataclass(frozen=True)
class Device:
    """The CPU path, or an OpenCL device, whose `index` is what `device=` takes."""

    backend: Literal["cpu", "opencl"]
    index: int | None
    name: str
    platform: str
    driver: str
    memory: int
    threads: int
    is_gpu: bool
    has_doubles: bool
    defect: str
    reason: str


def _device_from(info: abi.bk_device_info) -> Device:
    is_cpu = info.backend == abi.BK_BACKEND_CPU
    return Device(
        backend="cpu" if is_cpu else "opencl",
        index=None if is_cpu else info.index,
        name=text(info.name),
        platform=text(info.platform),
        driver=text(info.driver),
        memory=info.memory,
        threads=info.threads,
        is_gpu=bool(info.is_gpu),
        has_doubles=bool(info.has_doubles),
        defect=text(info.defect),
        reason=text(info.reason),
    )


def _claim_opencl() -> bool:
    global _opencl_process
    _opencl_process = _opencl_process or os.getpid()
    return _opencl_process == os.getpid()


def _usable_backend(backend: int, names_device: bool) -> int:
    if backend == abi.BK_BACKEND_CPU or _claim_opencl():
        return backend
    if backend == abi.BK_BACKEND_OPENCL or names_device:
        raise RuntimeError("OpenCL does not survive a fork; start processes with 'spawn'")
    return abi.BK_BACKEND_CPU


def _catch_signals(raised: list[BaseException]) -> Generator[int, None, None]:
    """Yields 1 once a signal handler has raised. Handlers run as soon as Python code does, which
    in a function is before its `try`; a generator resumes inside it."""
    try:
        yield 0
        while True:
            yield 0
    except GeneratorExit:
        raise
    except BaseException as exception:
        raised.append(exception)
    while True:
        yield 1


def warn_the_caller(lines: bytes) -> None:
    if _is_reopening.get():
        return
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").split(".")[0] in ("buckram", "contextlib"):
        level, frame = level + 1, frame.f_back
    for message in text(lines).splitlines():
        warnings.warn(message, BuckramWarning, stacklevel=level)


def _destroy(owned: list[tuple[Any, c_void_p]], process: int) -> None:
    # A fork lacks the threads that these would wait for.
    while owned and os.getpid() == process:
        destroy, handle = owned.pop()
        destroy(handle)


class WorldHandle(c_void_p):
    """Of one world of a scene. A remesh of that scene clears it."""


class Context:
    """Owns a bk_context and what was created in it, which one finalizer destroys in order."""

    def __init__(
        self, backend: Backend, device: int | None, threads: int | None, max_memory: int | None
    ) -> None:
        self._hooks = abi.bk_python_hooks()
        self.logging = {"log": cast(lib.bk_python_log, c_void_p), "user": addressof(self._hooks)}
        options = abi.bk_context_options(
            backend=_usable_backend(choice(backend, "backend", _BACKENDS), device is not None),
            device=0 if device is None else 1 + integer(device, "device", 0, UINT32_MAX - 1),
            threads=positive_or_default(threads, "threads"),
            max_memory=positive_or_default(max_memory, "max_memory", sys.maxsize),
            progress=cast(lib.bk_python_progress, c_void_p),
            **self.logging,
        )
        self.settings: dict[str, Any] = snapshot(
            {"backend": backend, "device": device, "threads": threads, "max_memory": max_memory}
        )
        self._process = os.getpid()
        self._lock = threading.RLock()
        self._is_busy = self._is_on_opencl = False
        self.live_terms: weakref.WeakSet[Any] = weakref.WeakSet()
        self._owned: list[tuple[Any, c_void_p]] = []
        self._finalizer = weakref.finalize(self, _destroy, self._owned, self._process)
        self._finalizer.atexit = False  # A daemon thread may be within a step at exit.
        self.handle = self.own(lib.bk_context_destroy)
        with self.held():
            call(lib.bk_context_create, byref(options), byref(self.handle))
            self.device = _device_from(lib.bk_context_device(self.handle).contents)
            self._is_on_opencl = self.device.backend == "opencl"

    def own(self, destroy: Any) -> c_void_p:
        """A null handle for the library to fill, owned already so that no interrupt leaks it."""
        handle = c_void_p()
        self._owned.append((destroy, handle))
        return handle

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps other threads out, from a call until its results are copied, and then warns."""
        if os.getpid() != self._process:
            raise RuntimeError("this object was created before a fork; create one in this process")
        with self._lock:
            self._refuse_reentry()
            if not self._finalizer.alive:
                raise ValueError("this object is closed")
            try:
                self._is_busy = True
                yield
            except ValueError:
                self._hooks.warnings = b""  # After any other failure they wait for the next call.
                raise
            finally:
                self._is_busy = False
                self._notice_a_lost_device()
            messages, self._hooks.warnings = self._hooks.warnings, b""
        if messages:
            warn_the_caller(messages)

    def call(self, function: Any, *arguments: object) -> None:
        """Runs a call that may be long, within `held`. What a signal handler raises cancels it."""
        if any(isinstance(given, WorldHandle) and not given for given in arguments):
            raise ValueError("this world's scene has been remeshed; ask it for the world again")
        if threading.current_thread() is not threading.main_thread():
            call(function, *arguments)
            return
        raised: list[BaseException] = []
        signals = _catch_signals(raised)
        next(signals)
        poll = _Poll(signals.__next__)
        try:
            self._hooks.poll = c_void_p.from_buffer(poll).value
            call(function, *arguments)
        finally:
            self._hooks.poll = None
            if raised:
                raise raised.pop() from None

    def close(self) -> None:
        if os.getpid() == self._process:
            with self._lock:
                self._refuse_reentry()
                self._finalizer()

    def _notice_a_lost_device(self) -> None:
        if self._is_on_opencl and self._finalizer.alive:
            info = lib.bk_context_device(self.handle).contents
            if info.backend == abi.BK_BACKEND_CPU:
                self.device, self._is_on_opencl = _device_from(info), False

    def _refuse_reentry(self) -> None:
        if self._is_busy:
            raise RuntimeError("this object is within a call that a signal handler interrupted")


_kept_context = functools.lru_cache(maxsize=4, typed=True)(Context)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_kept_context.cache_clear)


def shared_context(backend: Backend, device: int | None, threads: int | None) -> Context:
    """For calls without a scene, since opening a device takes far longer than a few pairs do."""
    is_key = all(isinstance(setting, Hashable) for setting in (backend, device, threads))
    return (_kept_context if is_key else Context)(backend, device, threads, None)


class ContextOwner:
    """What scenes, fields and simulations have in common."""

    _context: Context

    @property
    def device(self) -> Device:
        """What this runs on, and the reason. Under "auto" a lost device becomes the CPU path."""
        return self._context.device

    def close(self) -> None:
        """Frees memory and threads now, not at garbage collection. Results stay valid."""
        self._context.close()

    def __enter__(self: _Owner) -> _Owner:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return reduced(self, self.__getstate__())

    def __getstate__(self) -> dict[str, Any]:
        attributes = {name: value for name, value in vars(self).items() if name[0] != "_"}
        with self._context.held():
            return {"context": self._context.settings, "attributes": attributes, **self._state()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        settings = state["context"]
        if settings["backend"] == "opencl" or settings["device"] is not None:
            try:
                Context(**settings).close()
            except RuntimeError as cause:
                warn_the_caller(f"{cause}; the copy runs on 'auto', with the same results".encode())
                settings = {**settings, "backend": "auto", "device": None}
        token = _is_reopening.set(True)
        try:
            self._reopen(state, settings)
        finally:
            _is_reopening.reset(token)
        vars(self).update(state["attributes"])

    def _state(self) -> dict[str, Any]:
        """Within `held`: all that later calls depend on. Its keys keep their meaning for ever."""
        raise NotImplementedError

    def _reopen(self, state: dict[str, Any], settings: dict[str, Any]) -> None:
        raise NotImplementedError


def devices() -> list[Device]:
    """The CPU path, and then every OpenCL device."""
    found = [Context("cpu", None, None, None).device]
    if not _claim_opencl():
        return found
    handle = c_void_p()
    try:
        call(lib.bk_device_list_create, byref(handle))
        while info := lib.bk_device_list_get(handle, len(found) - 1):
            found.append(_device_from(info.contents))
    finally:
        lib.bk_device_list_destroy(handle)
    return found
