// The library's lighting, less its sRGB encoding, which would only cost Godot time. Godot's own
// material is physically based, and far dearer.
shader_type spatial;
render_mode unshaded, fog_disabled;

uniform vec3 toward_light;
uniform float ambient;

varying float facing_light;

void vertex() {
	facing_light = dot(mat3(MODEL_MATRIX) * NORMAL, toward_light);
}

void fragment() {
	ALBEDO = vec3(mix(max(facing_light, 0.0), 1.0, ambient));
}
