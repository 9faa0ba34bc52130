// Looks a point up in the sun's shadow maps. `src/entities/visibility/cascades.rs` plans them.
#include "sun_space.glsl"

uniform sampler2DArrayShadow ic_shadow_maps;
uniform vec4 ic_cascades[12];  // Where `ic_origin` is in each, and the texels in a length of 1.
uniform vec3 ic_shadow_scale;  // From texels to texture coordinates and depth.
uniform vec3 ic_shadow_layers; // The first cascade's layer, the number of layers, and the last cascade.

// In texels. A caster is drawn at a coarser level of detail than the camera sees it at.
const float IC_DEPTH_BIAS = 1.0;

float ic_read_cascade(float number, vec3 position) {
    vec4 cascade = ic_cascades[int(number)];
    vec3 at = (position * cascade.w + cascade.xyz - vec3(0.0, 0.0, IC_DEPTH_BIAS)) * ic_shadow_scale;
    float layer = number + ic_shadow_layers.x;
    return texture(ic_shadow_maps, vec4(at.xy, layer < ic_shadow_layers.y ? layer : layer - ic_shadow_layers.y, at.z));
}

// The share of the sun's light that reaches a position.
float ic_sunlight(vec3 position) {
    // The exponent is the cascade. Over the last half of the mantissa it fades into the next.
    int bits = floatBitsToInt(max(dot(ic_footprint_row, vec4(position, 1.0)), 1.0));
    float number = min(float((bits >> 23) - 127), ic_shadow_layers.z);
    float fade = number < ic_shadow_layers.z ? float(bits & 0x7fffff) / float(0x400000) - 1.0 : 0.0;

    // A loop, since a software renderer would run both sides of a branch for every pixel.
    float light = 0.0;
    float weight = 1.0 - max(fade, 0.0);
    float left = 1.0;
    do {
        light += weight * ic_read_cascade(number++, position);
        left -= weight;
        weight = left;
    } while (left > 0.0);
    return light;
}
