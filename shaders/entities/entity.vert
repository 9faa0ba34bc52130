#version 330 core
// An entity of the library. Grouped or not, it comes through here, so its pixels are the same.
#include "color.glsl"
#include "record.glsl"
#include "animation.glsl"
#include "sun_space.glsl"

layout(location = 0) in vec3 ic_vertex_position;
layout(location = 1) in vec3 ic_vertex_normal;
layout(location = 2) in vec2 ic_vertex_uv;
layout(location = 3) in vec4 ic_vertex_color;
#ifdef IC_EMISSIVE_UVS
layout(location = 4) in vec2 ic_vertex_emissive_uv;
#endif

// With many small triangles, a frame's time follows the number of values passed on from here. A
// plain material reads only the first two, and the linker drops the rest.
flat out uint ic_packed_color;
out float ic_facing;
out float ic_upward;
out vec3 ic_sun_position;
out vec4 ic_linear_color; // The vertex's times the entity's.
out vec3 ic_position;
out vec3 ic_normal;
out vec2 ic_uv;
out vec2 ic_emissive_uv;
flat out float ic_orientation; // -1 where a joint turns the mesh inside out.
invariant gl_Position;

uniform float ic_normal_bias; // Where clip w is 1.

void main() {
    ic_Record entity = ic_read_record();
#ifdef IC_ANIMATED
    ic_Posed posed = ic_pose(entity, ic_vertex_position, ic_vertex_normal);
    mat3 skin = mat3(posed.skin);
    vec3 shift = vec3(posed.skin[0].w, posed.skin[1].w, posed.skin[2].w);
    vec3 position = ic_transform_point(entity, skin * posed.position + shift);
    vec3 normal = ic_turn_normal(entity.axes * skin, posed.normal);
#ifdef IC_MAY_MIRROR
    ic_orientation = dot(skin[0], cross(skin[1], skin[2])) < 0.0 ? -1.0 : 1.0;
    normal *= ic_orientation;
#endif
#else
    vec3 position = ic_transform_point(entity, ic_vertex_position);
    vec3 normal = ic_turn_normal(entity.axes, ic_vertex_normal);
#endif
    float scale = ic_handedness * inversesqrt(max(dot(normal, normal), 1e-36));
#ifdef IC_LONG_NORMALS
    // A level of detail has long normals, which make up for what blending them takes away.
    scale *= length(ic_vertex_normal);
#endif
    ic_normal = normal * scale;
    ic_position = position + ic_origin;
    ic_facing = dot(ic_normal, ic_toward_light);
    ic_upward = ic_normal.y;
    ic_sun_position = mat3(ic_to_sun) * position;

    ic_packed_color = entity.color;
    vec3 tint = ic_decode(ic_unpack_bytes(entity.color).rgb / 255.0);
    ic_linear_color = vec4(tint * ic_decode(ic_vertex_color.rgb), ic_vertex_color.a);
    ic_data = entity.data;
    ic_uv = ic_vertex_uv;
#ifdef IC_EMISSIVE_UVS
    ic_emissive_uv = ic_vertex_emissive_uv;
#else
    ic_emissive_uv = ic_vertex_uv;
#endif
    gl_Position = ic_view_projection * vec4(position, 1.0);
#ifdef IC_SHADOWS
    // Lifted off the surface toward its sunny side, so that it does not shadow itself.
    float lift = ic_normal_bias * gl_Position.w * clamp(16.0 * ic_facing, -1.0, 1.0);
    ic_sun_position += mat3(ic_to_sun) * ic_normal * lift;
#endif
}
