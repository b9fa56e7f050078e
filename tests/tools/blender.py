"""Imports a.glb, lights it from the top of its image, and renders it from above to a.png."""

import math
import os

import bpy

bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath="a.glb")
bpy.ops.object.light_add(type="SUN", rotation=(-math.pi / 4, 0, 0))
bpy.context.object.data.energy = math.pi
bpy.ops.object.camera_add(location=(0, 0, 5))
scene = bpy.context.scene
scene.camera = bpy.context.object
scene.camera.data.type = "ORTHO"
scene.camera.data.ortho_scale = 1
scene.render.engine = "CYCLES"
scene.cycles.samples = 8
scene.cycles.use_denoising = False
scene.cycles.filter_width = 0.01
scene.view_settings.view_transform = "Standard"
scene.render.resolution_x = scene.render.resolution_y = 256
scene.render.filepath = os.path.abspath("a.png")
bpy.ops.render.render(write_still=True)
