// Looks a point up in the sun's shadow maps. `src/entities/visibility/cascades.rs` plans them.
#include "sun_space.glsl"

uniform sampler2DArrayShadow ic_shadow_maps;
uniform vec3 ic_shadow_scale; // From texels to texture coordinates and depth.
// For each cascade, the farthest first: where `ic_origin` is in its map, and its texels per unit.
uniform vec4 ic_cascades[12];
// Times a point's clip w, this gives its footprint: the largest shadow texel that is fine enough
// there, in texels of the farthest cascade.
uniform float ic_footprint_per_w;
uniform float ic_min_footprint; // That of the nearest cascade.

// The share of the sun's light that reaches a position, whose clip w is given.
float ic_sunlight(vec3 position, float w) {
    // The exponent gives the cascade. Over the last quarter of the mantissa it fades into the next.
    int bits = clamp(floatBitsToInt(ic_footprint_per_w * w), floatBitsToInt(ic_min_footprint), floatBitsToInt(1.75));
    int layer = 127 - (bits >> 23);
    float weight = float(min(0x800000 - (bits & 0x7fffff), 0x200000)) / float(0x200000);

    // A loop, since a software renderer would run both sides of a branch for every pixel.
    vec3 scaled = position * ic_shadow_scale;
    float light = 0.0;
    float left = 1.0;
    do {
        vec3 at = scaled * ic_cascades[layer].w + ic_cascades[layer].xyz;
        light += weight * texture(ic_shadow_maps, vec4(at.xy, layer--, at.z));
        left -= weight;
        weight = left;
    } while (left > 0.0);
    return light;
}
