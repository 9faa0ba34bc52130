#version 330 core
// An entity of the library. Grouped or not, it comes through here, so its pixels are the same.
#include "record.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 vertex_color;

// With many small triangles, a frame's time follows the number of values passed on from here. A
// plain material reads only the first two, and the linker drops the rest.
flat out uint packed_color;
out float facing_light;
out vec4 tint;
out vec3 world_position;
out vec3 world_normal;
out vec2 surface_uv;
invariant gl_Position;

void main() {
    Record entity = read_record();
    vec3 placed = place_point(entity, position);
    vec3 turned = cofactors(entity.axes) * normal;
    world_normal = turned * (handedness * inversesqrt(max(dot(turned, turned), 1e-36)));
    world_position = placed + origin;

    facing_light = dot(world_normal, toward_light);
    packed_color = entity.color;
    tint = vertex_color;
    surface_uv = uv;
    gl_Position = view_projection * vec4(placed, 1.0);
}
