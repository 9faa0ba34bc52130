#version 330 core
#include "impostor.glsl"
#include "shading.glsl"

flat in uint packed_color;
flat in int first_texel;
flat in vec2 middle;
flat in vec4 to_picture;
flat in vec4 depth_plane;
flat in vec3 light;
flat in vec3 normal_scale;
flat in float pixel_size;

out vec4 pixel;

void main() {
    vec2 place = mat2(to_picture.xy, to_picture.zw) * (gl_FragCoord.xy - middle);
    ivec2 cell = clamp(ivec2((place + 1.0) * (0.5 * float(side))), 0, side - 1);
    uvec4 texel = texelFetch(impostor, first_texel + cell.y * side + cell.x);
    vec4 shape = (unpack_bytes(texel.x) - 128.0) / 127.0; // The normal, and the depth.
    float depth = dot(depth_plane, vec4(place, shape.w, 1.0));
    if (texel.x == 0u || !all(lessThan(abs(vec3(place, 2.0 * depth - 1.0)), vec3(1.0)))) {
        discard;
    }
    gl_FragDepth = depth;

    pixel = base_color(packed_color);
    vec4 paint = unpack_bytes(texel.y); // The colour, and `uv_rate` of impostor.rs.
#ifdef VERTEX_COLORS
    pixel.rgb *= paint.rgb / 255.0;
#endif
#ifdef TEXTURED
    float uv_step = pixel_size * exp2((paint.w - 160.0) / 8.0);
    pixel *= straight_color(textureGrad(picture, uintBitsToFloat(texel.zw), vec2(uv_step, 0.0), vec2(0.0, uv_step)));
#endif
    // The normal keeps its length: a mean of unlike normals is short, and lit less.
    float stretch = length(shape.xyz * normal_scale) / max(length(shape.xyz), 1e-6);
    pixel = shaded(pixel, dot(shape.xyz, light) / max(stretch, 1e-12));
}
