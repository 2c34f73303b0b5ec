"""The panel in the 3D Viewport's sidebar, and its settings, which are saved with the scene."""

from typing import Any

import bpy

from .operators import properties

SETTINGS = ("thickness", "reach", "side", "weld")


class BuckramSettings(bpy.types.PropertyGroup):
    __annotations__ = properties(*SETTINGS)


class VIEW3D_PT_buckram(bpy.types.Panel):
    bl_label = bl_category = "Buckram"
    bl_space_type, bl_region_type = "VIEW_3D", "UI"

    def draw(self, context: Any) -> None:
        layout, settings, cloth = self.layout, context.scene.buckram, context.active_object

        def button(where: Any, name: str, *taken: str, **look: str) -> Any:
            operator = where.operator(f"object.buckram_{name}", **look)
            for setting in taken:
                setattr(operator, setting, getattr(settings, setting))
            return operator

        roles = layout.column(align=True)
        if cloth is None or cloth.type != "MESH":
            roles.label(text="Select the body, then the cloth")
        else:
            others = [o.name for o in context.selected_objects if o.type == "MESH" and o != cloth]
            roles.label(text=cloth.name, icon="MOD_CLOTH", translate=False)
            roles.label(text=", ".join(others) or "No body is selected", icon="MOD_PHYSICS")

        column = layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        for setting in SETTINGS:
            column.prop(settings, setting)

        layout.label(text="This Frame")
        row = layout.row(align=True)
        button(row, "show", "weld")
        button(row, "clear", text="", icon="X")
        button(layout, "fit", "thickness", "side", "weld").hide_original = True
        layout.label(text="Playback Range")
        button(layout, "mark", "weld")
        button(layout, "repair", *SETTINGS).hide_original = True


CLASSES = (BuckramSettings, VIEW3D_PT_buckram)
