// One entity's model matrix and colour.
#include "playback.glsl"

#ifdef IC_INDEXED
// The records stay put in a buffer texture, and a draw lists only their slots.
layout(location = 8) in uint ic_slot;
uniform usamplerBuffer ic_records;
#else
// The record itself, as attributes with divisor 1.
layout(location = 8) in vec4 ic_x_axis;
layout(location = 9) in vec4 ic_y_axis;
layout(location = 10) in vec4 ic_z_axis;
layout(location = 11) in uint ic_entity_color;
#ifdef IC_DATA
layout(location = 12) in vec4 ic_entity_data;
#endif
#endif

// Positions are taken from this point near the camera, before anything rounds them, so that a
// scene far from the world's origin stays steady.
uniform vec3 ic_origin;
uniform mat4 ic_view_projection;
uniform vec3 ic_toward_light;
uniform float ic_handedness; // -1 for mirrored entities.

flat out vec4 ic_data;

struct ic_Record {
    mat3 axes;
    vec3 translation; // In the world.
    uint color;       // Red in the lowest byte, and the opacity in the highest.
    vec4 data;
    int playback;     // If it is animated: its first texel in `ic_playbacks`, and that texel.
    uvec4 playhead;
};

#ifdef IC_VERTEX_HOOK
uniform float ic_time;
uniform float ic_hook_reach;
vec3 displace(vec3 position, vec3 place, vec4 data, float time);
#endif

// Each axis carries one part of the translation. An animated entity has its slot in place of its
// colour, which is with its playhead. The top bit then says that it is a part that stays white.
ic_Record ic_unpack_record(vec4 x, vec4 y, vec4 z, uint color, vec4 data) {
    int playback = 3 * int(color & 0x7fffffffu);
    uvec4 playhead = uvec4(0u);
#ifdef IC_ANIMATED
    playhead = texelFetch(ic_playbacks, playback);
    color = playhead.w | (color >= 0x80000000u ? 0xffffffu : 0u);
#endif
    return ic_Record(mat3(x.xyz, y.xyz, z.xyz), vec3(x.w, y.w, z.w), color, data, playback, playhead);
}

ic_Record ic_read_record() {
    vec4 data = vec4(0.0);
#ifdef IC_INDEXED
#ifdef IC_DATA
    int first = 5 * int(ic_slot);
    data = uintBitsToFloat(uvec4(texelFetch(ic_records, first + 3).yzw, texelFetch(ic_records, first + 4).x));
#else
    int first = 4 * int(ic_slot);
#endif
    vec4 x = uintBitsToFloat(texelFetch(ic_records, first));
    vec4 y = uintBitsToFloat(texelFetch(ic_records, first + 1));
    vec4 z = uintBitsToFloat(texelFetch(ic_records, first + 2));
#ifdef IC_ANIMATED
    return ic_unpack_record(x, y, z, ic_slot, data);
#else
    return ic_unpack_record(x, y, z, texelFetch(ic_records, first + 3).x, data);
#endif
#else
#ifdef IC_DATA
    data = ic_entity_data;
#endif
    return ic_unpack_record(ic_x_axis, ic_y_axis, ic_z_axis, ic_entity_color, data);
#endif
}

// Where a point of the mesh is, from `ic_origin`.
vec3 ic_transform_point(ic_Record entity, vec3 position) {
    vec3 placed = entity.axes * position + (entity.translation - ic_origin);
#ifdef IC_VERTEX_HOOK
    vec3 moved = displace(position, entity.translation, entity.data, ic_time);
    placed += moved * min(ic_hook_reach / max(length(moved), 1e-18), 1.0);
#endif
    return placed;
}

// A normal times the cofactor matrix, which points it as the inverse transpose does, and exists for
// a flattened entity too. The result is brought near 1, or a tiny entity's would square to 0.
vec3 ic_turn_normal(mat3 m, vec3 normal) {
    vec3 turned = cross(normal.x * m[1] - normal.y * m[0], m[2]) + normal.z * cross(m[0], m[1]);
    return turned / max(max(abs(turned.x), abs(turned.y)), max(abs(turned.z), 1e-36));
}
