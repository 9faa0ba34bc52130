extends SceneTree
## Godot's side of the meadow: MultiMesh chunks with automatic levels of detail.
##
## bench/godot_process.rs writes the mesh and the transforms beside this file. It then sends one
## command on each line of standard input, and waits for a line that starts with "reply".

const FLOATS_PER_CORNER: int = 6
const FLOATS_PER_TRANSFORM: int = 12
## The default of Godot's importer, in degrees.
const NORMAL_MERGE_ANGLE: float = 60.0

var _view: SubViewport = SubViewport.new()
var _camera: Camera3D = Camera3D.new()
var _material: ShaderMaterial = ShaderMaterial.new()
var _chunks: Array[MultiMeshInstance3D] = []
var _ground: MeshInstance3D = MeshInstance3D.new()
var _sun: DirectionalLight3D = DirectionalLight3D.new()
var _mesh: ArrayMesh


func _initialize() -> void:
	_material.shader = load("res://lambert.gdshader")
	_mesh = _read_mesh()
	_camera.environment = Environment.new()
	_camera.environment.background_mode = Environment.BG_COLOR
	_camera.environment.background_color = Color.BLACK
	_camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	_view.own_world_3d = true
	_view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	_view.positional_shadow_atlas_size = 0
	_view.add_child(_camera)
	_sun.visible = false
	_view.add_child(_sun)
	_view.add_child(_ground)
	root.add_child(_view)
	await process_frame

	# Nothing below yields to the main loop, so only the frames that are asked for are drawn.
	var line: String = OS.read_string_from_stdin().strip_edges()
	while not line.is_empty():
		var numbers: PackedFloat64Array = line.get_slice(" ", 1).split_floats(",", false)
		print("reply ", _run(line.get_slice(" ", 0), PackedFloat32Array(Array(numbers))))
		line = OS.read_string_from_stdin().strip_edges()
	_view.render_target_update_mode = SubViewport.UPDATE_DISABLED
	quit()


func _run(command: String, numbers: PackedFloat32Array) -> String:
	match command:
		"describe":
			var version: String = Engine.get_version_info()["string"]
			return "Godot %s on %s" % [version, RenderingServer.get_video_adapter_name()]
		"light":
			_material.set_shader_parameter("toward_light", _vector(numbers, 0))
			_material.set_shader_parameter("ambient", numbers[3])
			_sun.basis = Basis.looking_at(-_vector(numbers, 0))
		"shadows":
			_add_shadows(numbers[0], numbers[1])
		"chunks":
			_build_chunks(numbers[0])
		"view":
			_view.size = Vector2i(int(numbers[0]), int(numbers[1]))
			_view.mesh_lod_threshold = numbers[2]
		"frame":
			return str(_time_frame(numbers))
		"save":
			return error_string(_view.get_texture().get_image().save_png("res://picture.png"))
	return "OK"


## The numbers are the eye, the target, the field of view in degrees, and the near and far planes.
func _time_frame(numbers: PackedFloat32Array) -> float:
	var started: int = Time.get_ticks_usec()
	_camera.set_perspective(numbers[6], numbers[7], numbers[8])
	_camera.look_at_from_position(_vector(numbers, 0), _vector(numbers, 3))
	_camera.force_update_transform()
	RenderingServer.force_draw(false)
	# Godot has no glFinish. Its tiny window is drawn last, so reading that waits for the frame.
	root.get_texture().get_image()
	return (Time.get_ticks_usec() - started) / 1000.0


## Adds a ground, and a sun with the cheapest shadows that Godot has: one map that reaches 100
## units, lit for each vertex, with no highlights, and a ground that casts none.
func _add_shadows(ground_side: float, ground_height: float) -> void:
	var lit: StandardMaterial3D = StandardMaterial3D.new()
	lit.shading_mode = BaseMaterial3D.SHADING_MODE_PER_VERTEX
	lit.specular_mode = BaseMaterial3D.SPECULAR_DISABLED
	_mesh.surface_set_material(0, lit)
	var plane: PlaneMesh = PlaneMesh.new()
	plane.size = Vector2.ONE * ground_side
	plane.material = lit
	_ground.mesh = plane
	_ground.position.y = ground_height
	_ground.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	_ground.force_update_transform()
	_sun.visible = true
	_sun.shadow_enabled = true
	_sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	_sun.directional_shadow_max_distance = 100.0
	_sun.force_update_transform()


## Builds the mesh as the importer would: indexed, ordered for the vertex cache, and with levels.
func _read_mesh() -> ArrayMesh:
	var corners: PackedFloat32Array = _read_floats("res://corners.bin")
	var surface: SurfaceTool = SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for start: int in range(0, corners.size(), FLOATS_PER_CORNER):
		surface.set_normal(_vector(corners, start + 3))
		surface.add_vertex(_vector(corners, start))
	surface.index()
	surface.optimize_indices_for_cache()
	var importer: ImporterMesh = ImporterMesh.new()
	importer.add_surface(Mesh.PRIMITIVE_TRIANGLES, surface.commit_to_arrays(), [], {}, _material)
	importer.generate_lods(NORMAL_MERGE_ANGLE, 0.0, [])
	return importer.get_mesh()


## Godot culls a MultiMesh and picks its level as a whole, so each square of ground gets its own.
func _build_chunks(side: float) -> void:
	for chunk: MultiMeshInstance3D in _chunks:
		chunk.free()
	_chunks.clear()
	var floats: PackedFloat32Array = _read_floats("res://transforms.bin")
	var squares: Dictionary[Vector3i, Array] = {}
	for start: int in range(0, floats.size(), FLOATS_PER_TRANSFORM):
		var basis: Basis = Basis(
			_vector(floats, start), _vector(floats, start + 3), _vector(floats, start + 6)
		)
		var origin: Vector3 = _vector(floats, start + 9)
		var members: Array = squares.get_or_add(Vector3i((origin / side).floor()), [])
		members.append(Transform3D(basis, origin))
	for members: Array in squares.values():
		var chunk: MultiMeshInstance3D = MultiMeshInstance3D.new()
		chunk.multimesh = MultiMesh.new()
		chunk.multimesh.transform_format = MultiMesh.TRANSFORM_3D
		chunk.multimesh.mesh = _mesh
		chunk.multimesh.instance_count = members.size()
		for index: int in members.size():
			chunk.multimesh.set_instance_transform(index, members[index])
		_view.add_child(chunk)
		_chunks.append(chunk)


func _read_floats(path: String) -> PackedFloat32Array:
	return FileAccess.get_file_as_bytes(path).to_float32_array()


func _vector(floats: PackedFloat32Array, start: int) -> Vector3:
	return Vector3(floats[start], floats[start + 1], floats[start + 2])
