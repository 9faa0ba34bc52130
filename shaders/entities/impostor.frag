#version 330 core
#include "impostor.glsl"
#include "shading.glsl"

uniform usampler2D ic_atlas;
uniform vec4 ic_uv_range; // The least UV, and the size of a step.
// From a step in pixels and in depth to one in the sun's homogeneous coordinates.
uniform mat4 ic_window_to_sun;

flat in uint ic_packed_tint;
flat in uint ic_first_texel;
flat in vec4 ic_to_picture;
flat in vec4 ic_middle_parallax;
flat in vec4 ic_depth_plane;
flat in vec3 ic_light;
flat in vec3 ic_up;
flat in vec3 ic_normal_scale;
flat in vec4 ic_middle_in_sun;
flat in mat3 ic_axes_in_sun;
flat in float ic_clearness;
flat in mat4x3 ic_picture_to_world;
flat in mat3 ic_normal_to_world;

ivec2 ic_texel_at(vec2 point) {
    ivec2 first = ivec2(ic_first_texel & 65535u, ic_first_texel >> 16);
    return first + ivec2(clamp((point + 1.0) * (0.5 * float(ic_side)), 0.0, float(ic_side) - 0.5));
}

void main() {
    // Where the line of sight crosses the picture's plane, and then where it meets the surface.
    vec2 pixels = gl_FragCoord.xy - ic_middle_parallax.xy;
    vec2 on_plane = mat2(ic_to_picture.xy, ic_to_picture.zw) * pixels;
    float smooth_height = (float(int(texelFetch(ic_atlas, ic_texel_at(on_plane), 0).y >> 26)) - 32.0) / 31.0;
    vec2 point = on_plane - ic_middle_parallax.zw * smooth_height;
    ivec2 texel = ic_texel_at(point);
    uvec2 words = texelFetch(ic_atlas, texel, 0).xy;

    vec4 shape = (ic_unpack_bytes(words.x) - 128.0) / 127.0; // The normal, and the height.
    float deeper = dot(ic_depth_plane.xyz, vec3(on_plane, shape.w));
    float depth = ic_depth_plane.w + deeper;
#ifdef IC_CASTER
    depth = max(depth, 1e-6); // It casts from however near the sun it is.
#endif
    if (words.x == 0u || !(max(abs(point.x), abs(point.y)) < 1.0 && depth > 0.0 && depth < 1.0)) {
        discard;
    }
    gl_FragDepth = gl_DepthRange.near + gl_DepthRange.diff * depth;

    bool is_lit = (words.y & 0x1000000u) != 0u;
    bool takes_tint = (words.y & 0x2000000u) != 0u;
    vec3 tint = vec3(ivec3(takes_tint ? ic_packed_tint : 0x3fffffffu) >> ivec3(0, 10, 20) & 1023);
    vec3 root = ic_unpack_bytes(words.y).rgb * tint * (1.0 / (255.0 * 1023.0));
    uvec2 more = uvec2(0u);
#if defined(IC_EMISSIVE) || defined(IC_SURFACE_SHADER)
    int layers_down = ic_layers - int(ic_packed_tint >> 30);
    more = texelFetch(ic_atlas, texel + ivec2(0, layers_down * ic_rows * ic_side), 0).xy;
#endif
    // The normal keeps its length: a blend of unlike normals is short, and lit less.
    vec3 scaled = shape.xyz * ic_normal_scale;
    float rescale = sqrt(dot(shape.xyz, shape.xyz) / max(dot(scaled, scaled), 1e-24));
#ifdef IC_SOFTWARE
    vec3 sun_position = ic_middle_in_sun.xyz + ic_axes_in_sun * vec3(point, shape.w);
#else
    // Unprojected here, since a GPU's time for a point follows the number of values that it is passed.
    vec4 moved = ic_window_to_sun * vec4(pixels, deeper, 0.0) * ic_middle_in_sun.w;
    vec3 sun_position = ic_middle_in_sun.xyz * (1.0 - moved.w) + moved.xyz;
#endif
    ic_write(ic_Point(
        vec4(ic_encode_root(root), 1.0),
        root * root,
        ic_decode(ic_unpack_bytes(more.y).rgb / 255.0),
        is_lit,
        dot(shape.xyz, ic_light) * rescale,
        dot(shape.xyz, ic_up) * rescale,
        sun_position,
        ic_middle_in_sun.w,
        ic_clearness,
        ic_picture_to_world * vec4(point, shape.w, 1.0),
        normalize(ic_normal_to_world * shape.xyz),
        ic_uv_range.xy + ic_uv_range.zw * vec2(more.x & 65535u, more.x >> 16)));
}
