// One entity's model matrix and colour.

#ifdef INDEXED
// The records stay put in a buffer texture, and a draw lists only their numbers.
layout(location = 4) in uint slot;
uniform usamplerBuffer records;
#else
// The record itself, as attributes with divisor 1.
layout(location = 4) in vec4 x_axis;
layout(location = 5) in vec4 y_axis;
layout(location = 6) in vec4 z_axis;
layout(location = 7) in uint entity_color;
#ifdef VERTEX_HOOK
layout(location = 8) in vec4 entity_data;
#endif
#endif

// Positions are taken from this point near the camera, before anything rounds them, so that a
// scene far from the world's origin stays steady.
uniform vec3 origin;
uniform mat4 view_projection;
uniform vec3 toward_light;
uniform float handedness; // -1 for mirrored entities.

struct Record {
    mat3 axes;
    vec3 place; // From `origin`.
    uint color; // Red in the lowest byte, and the opacity in the highest.
    vec3 world_place;
    vec4 data;
};

#ifdef VERTEX_HOOK
const int TEXELS_IN_A_RECORD = 5;
uniform float hook_time;
uniform float hook_reach;
vec3 displace(vec3 position, vec3 place, vec4 data, float time);
#else
const int TEXELS_IN_A_RECORD = 4;
const vec4 entity_data = vec4(0.0);
#endif

Record read_record() {
#ifdef INDEXED
    int first = TEXELS_IN_A_RECORD * int(slot);
    vec4 x_axis = uintBitsToFloat(texelFetch(records, first));
    vec4 y_axis = uintBitsToFloat(texelFetch(records, first + 1));
    vec4 z_axis = uintBitsToFloat(texelFetch(records, first + 2));
    uvec4 rest = texelFetch(records, first + 3);
    uint entity_color = rest.x;
#ifdef VERTEX_HOOK
    vec4 entity_data = uintBitsToFloat(uvec4(rest.yzw, texelFetch(records, first + 4).x));
#endif
#endif
    // Each axis carries a part of the translation.
    vec3 place = vec3(x_axis.w, y_axis.w, z_axis.w);
    return Record(mat3(x_axis.xyz, y_axis.xyz, z_axis.xyz), place - origin, entity_color, place, entity_data);
}

// Where a point of the mesh is, from `origin`.
vec3 place_point(Record entity, vec3 position) {
    vec3 placed = entity.axes * position + entity.place;
#ifdef VERTEX_HOOK
    vec3 moved = displace(position, entity.world_place, entity.data, hook_time);
    placed += moved * min(hook_reach / max(length(moved), 1e-18), 1.0);
#endif
    return placed;
}

// The normal matrix. The cofactor matrix points normals as the inverse transpose does, and exists
// for a flattened entity too.
mat3 cofactors(mat3 m) {
    return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}
