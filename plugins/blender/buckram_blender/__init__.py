"""Shows, fits and repairs cloth that passes through a body or through itself."""

import bpy

from . import operators, panel

_register, _unregister = bpy.utils.register_classes_factory((*operators.CLASSES, *panel.CLASSES))


def register() -> None:
    _register()
    bpy.types.Scene.buckram = bpy.props.PointerProperty(type=panel.BuckramSettings)


def unregister() -> None:
    del bpy.types.Scene.buckram
    _unregister()
