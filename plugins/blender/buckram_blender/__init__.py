"""Marks and repairs the collisions of an animated mesh. It needs the Python package `buckram`."""

import bpy

try:
    from . import interface
except ModuleNotFoundError as cause:
    folder = bpy.utils.user_resource("SCRIPTS", path="addons/modules")
    raise ImportError(f"{cause}; run: pip install --no-deps --target '{folder}' WHEEL") from cause

bl_info = {
    "name": "Buckram",
    "description": "Mark and repair the collisions of an animated mesh",
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Buckram",
    "category": "Animation",
}

register, unregister = bpy.utils.register_classes_factory(interface.CLASSES)
