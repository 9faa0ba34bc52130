// What meshes and impostors share of a pixel's colour. The program defines the switches as the
// material, the mesh and the settings ask.

uniform sampler2D picture;
uniform vec4 material_color;
uniform float ambient;
uniform vec3 level_color;
uniform float least_brightness;

vec4 unpack_bytes(uint word) {
    return vec4(ivec4(word) >> ivec4(0, 8, 16, 24) & 255);
}

vec4 base_color(uint entity_color) {
    return material_color * unpack_bytes(entity_color) / 255.0;
}

vec4 straight_color(vec4 texel) {
#ifdef PREMULTIPLIED
    texel.rgb /= max(texel.a, 1.0 / 255.0);
#endif
    return texel;
}

// `facing_light` is the cosine between the normal and the light.
vec4 shaded(vec4 color, float facing_light) {
#ifdef SHOW_LEVELS
    color.rgb = level_color;
#endif
#ifdef LIT
    float lift = max(least_brightness - max(color.r, max(color.g, color.b)), 0.0);
    color.rgb *= mix(max(facing_light, 0.0), 1.0, ambient);
#ifdef LIFT_DARK
    // Its shadows stay shallow, so that they stand out from a dark background too.
    color.rgb += lift * mix(max(facing_light, 0.0), 1.0, 0.6);
#endif
#endif
#ifndef BLENDED
    color.a = 1.0;
#endif
    return color;
}
