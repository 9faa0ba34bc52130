#version 330 core
#include "shading.glsl"

uniform sampler2D ic_base_color_texture;
uniform sampler2D ic_emissive_texture;
uniform vec3 ic_material_color; // These two are linear.
uniform vec3 ic_emissive;
uniform float ic_opacity;
uniform float ic_cutoff;

flat in uint ic_packed_color;
in float ic_facing;
in float ic_upward;
in vec3 ic_sun_position;
in vec4 ic_linear_color;
in vec3 ic_position;
in vec3 ic_normal;
in vec2 ic_uv;
in vec2 ic_emissive_uv;
flat in float ic_orientation;

void main() {
    vec4 color = ic_unpack_bytes(ic_packed_color) / 255.0;
#ifdef IC_VERTEX_COLORS
    vec4 albedo = ic_linear_color;
#else
    vec4 albedo = vec4(ic_decode(color.rgb), 1.0);
#endif
#ifdef IC_CUTOUT
    float coverage = albedo.a;
#ifdef IC_PREMULTIPLIED
    // Not from a mipmap: those average a leaf's alpha away, and a far tree would dissolve.
    coverage *= textureLod(ic_base_color_texture, ic_uv, 0.0).a;
#endif
#endif
#ifdef IC_MATERIAL_COLOR
    albedo.rgb *= ic_material_color;
#endif
#ifdef IC_TEXTURED
    vec4 texel = texture(ic_base_color_texture, ic_uv);
#ifdef IC_PREMULTIPLIED
    texel.rgb /= max(texel.a, 1.0 / 255.0);
#endif
    albedo *= texel;
#endif
    vec3 emissive = ic_emissive;
#ifdef IC_EMISSIVE_TEXTURED
    emissive *= texture(ic_emissive_texture, ic_emissive_uv).rgb;
#endif
#ifdef IC_CUTOUT
    if (coverage < ic_cutoff) {
        discard;
    }
#endif

#if defined(IC_MATERIAL_COLOR) || defined(IC_VERTEX_COLORS) || defined(IC_TEXTURED)
    color = vec4(ic_encode(albedo.rgb), color.a * albedo.a);
#endif
#ifdef IC_BLENDED
    color.a *= ic_opacity;
#endif
#if defined(IC_TWO_SIDED) || defined(IC_MAY_MIRROR)
    float side = gl_FrontFacing ? 1.0 : -1.0;
#else
    float side = 1.0;
#endif
#ifdef IC_MAY_MIRROR
    side *= ic_orientation;
#ifndef IC_TWO_SIDED
    if (side < 0.0) {
        discard;
    }
#endif
#endif
    ic_write(ic_Point(
        color, albedo.rgb, emissive, true, side * ic_facing, side * ic_upward,
        ic_sun_position, 1.0 / gl_FragCoord.w, ic_clearness_at(ic_sun_position),
        ic_position, side * normalize(ic_normal), ic_uv));
}
