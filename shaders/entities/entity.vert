#version 330 core
// An entity of the library. Grouped or not, it comes through here, so its pixels are the same.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 vertex_color;

// The model matrix and the colour, with divisor 1. Each axis carries a part of the translation.
layout(location = 4) in vec4 x_axis;
layout(location = 5) in vec4 y_axis;
layout(location = 6) in vec4 z_axis;
layout(location = 7) in uint entity_color; // Red in the lowest byte.

uniform mat4 view_projection;
uniform vec3 toward_light;
uniform float handedness; // -1 for mirrored entities.

// With many small triangles, a frame's time follows the number of values passed on from here. A
// plain material reads only the first two, and the linker drops the rest.
flat out uint packed_color;
out float facing_light;
out vec4 tint;
out vec3 world_position;
out vec3 world_normal;
out vec2 surface_uv;

void main() {
    vec3 x = x_axis.xyz;
    vec3 y = y_axis.xyz;
    vec3 z = z_axis.xyz;
    world_position = mat3(x, y, z) * position + vec3(x_axis.w, y_axis.w, z_axis.w);

    // The normal matrix. The cofactor matrix points normals as the inverse transpose does, and
    // exists for a flattened entity too.
    vec3 turned = mat3(cross(y, z), cross(z, x), cross(x, y)) * normal;
    world_normal = turned * (handedness * inversesqrt(max(dot(turned, turned), 1e-36)));

    facing_light = dot(world_normal, toward_light);
    packed_color = entity_color;
    tint = vertex_color;
    surface_uv = uv;
    gl_Position = view_projection * vec4(world_position, 1.0);
}
