extends SceneTree
## Does each job in jobs.json, and saves its picture as N.bin and what it found in found.json.
## A job reads a texture, draws a canvas shader, or lights a material on a plane.
## The light comes from the top of the material's image.


func _initialize() -> void:
	var found := []
	var jobs: Array = JSON.parse_string(FileAccess.get_file_as_string("jobs.json"))
	for job: Dictionary in jobs:
		var resource := load("res://" + job.path)
		var images: Array = []
		if resource is Texture3D:
			images = resource.get_data()
		elif resource is Texture2D:
			images = [resource.get_image()]
		elif resource != null and job.has("size"):
			images = [await draw(resource, job)]
		found.append(save(images.filter(func(image): return image != null), found.size()))
	FileAccess.open("found.json", FileAccess.WRITE).store_string(JSON.stringify(found))
	quit()


func save(images: Array, number: int) -> Variant:
	if images.is_empty() or images[0].is_empty():
		return null
	var size: Vector2i = images[0].get_size()
	var levels: int = images[0].get_mipmap_count() + 1
	var slices := images.filter(func(image): return image.get_size() == size)
	var file := FileAccess.open("%d.bin" % number, FileAccess.WRITE)
	for image: Image in slices:
		if image.is_compressed():
			image.decompress()
		for y in size.y:
			for x in size.x:
				var color := image.get_pixel(x, y)
				file.store_buffer(PackedColorArray([color]).to_byte_array())
	return {"size": [size.x, size.y, slices.size()], "levels": levels}


func draw(resource: Resource, job: Dictionary) -> Image:
	var viewport := SubViewport.new()
	viewport.size = Vector2i(job.size[0], job.size[1])
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	viewport.transparent_bg = true
	viewport.own_world_3d = true
	var material := resource as Material
	if resource is Shader:
		material = ShaderMaterial.new()
		material.shader = resource
		for uniform: String in job.get("uniforms", {}):
			material.set_shader_parameter(uniform, str_to_var(job.uniforms[uniform]))
	if resource is Shader and resource.get_mode() == Shader.MODE_CANVAS_ITEM:
		var rect := ColorRect.new()
		rect.size = viewport.size
		rect.material = material
		viewport.add_child(rect)
	else:
		light(viewport, resource.instantiate() if resource is PackedScene else plane(material))
	root.add_child(viewport)
	for frame in 3:
		await RenderingServer.frame_post_draw
	var image := viewport.get_texture().get_image()
	viewport.queue_free()
	return image


func plane(material: Material) -> Node3D:
	var instance := MeshInstance3D.new()
	instance.mesh = PlaneMesh.new()
	instance.mesh.size = Vector2.ONE
	instance.material_override = material
	return instance


func light(viewport: SubViewport, subject: Node3D) -> void:
	var camera := Camera3D.new()
	camera.set_orthogonal(1.0, 0.1, 100.0)
	camera.position.y = 50.0
	camera.rotation_degrees.x = -90.0
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-45.0, 180.0, 0.0)
	for node in [subject, camera, sun]:
		viewport.add_child(node)
