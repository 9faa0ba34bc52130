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
    uint color; // Red in the lowest byte.
};

Record read_record() {
#ifdef INDEXED
    int first = 4 * int(slot);
    vec4 x_axis = uintBitsToFloat(texelFetch(records, first));
    vec4 y_axis = uintBitsToFloat(texelFetch(records, first + 1));
    vec4 z_axis = uintBitsToFloat(texelFetch(records, first + 2));
    uint entity_color = texelFetch(records, first + 3).x;
#endif
    // Each axis carries a part of the translation.
    vec3 place = vec3(x_axis.w, y_axis.w, z_axis.w) - origin;
    return Record(mat3(x_axis.xyz, y_axis.xyz, z_axis.xyz), place, entity_color);
}

// The normal matrix. The cofactor matrix points normals as the inverse transpose does, and exists
// for a flattened entity too.
mat3 cofactors(mat3 m) {
    return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}
