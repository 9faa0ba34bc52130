// What meshes and impostors share of a pixel's colour. The program defines the IC_ switches as the
// material, the mesh and the settings ask. The prefix keeps every name apart from the caller's GLSL.
#include "color.glsl"

uniform float ic_ambient; // Linear.
uniform float ic_min_brightness;
uniform vec4 ic_overlay;  // A colour, and how much of it.

// The entity's own four numbers, for a surface shader to read.
flat in vec4 ic_data;

#ifdef IC_SURFACE_SHADER
vec4 surface(vec4 color, vec3 position, vec3 normal, vec2 uv);
#endif

struct ic_Point {
    vec4 color;    // sRGB, and the opacity.
    vec3 emissive; // Linear.
    float facing;  // The cosine between the normal and the light.
    vec3 position; // These three are for a surface shader.
    vec3 normal;
    vec2 uv;
};

vec4 ic_shade(ic_Point point) {
    vec4 color = point.color;
#ifdef IC_SURFACE_SHADER
    color = surface(color, point.position, point.normal, point.uv);
#endif
#ifdef IC_OVERLAY
    color = mix(color, vec4(ic_overlay.rgb, 1.0), ic_overlay.a);
#endif
#ifdef IC_LIT
    float facing = max(point.facing, 0.0);
#ifdef IC_LIFT_DARK
    // It fades out at half the rate that the colour rises, so darker still shows as darker.
    float lift = max(ic_min_brightness - 0.5 * max(color.r, max(color.g, color.b)), 0.0);
#endif
    // The light is summed linearly. Encoding it apart from the colour gives the same product under
    // a power curve, and leaves the brightness in full light and in shade exactly as it was set.
    color.rgb *= ic_encode(vec3(mix(facing, 1.0, ic_ambient))).x;
#ifdef IC_LIFT_DARK
    // Its shadows stay shallow, so that they stand out from a dark background too.
    color.rgb += lift * mix(facing, 1.0, 0.6);
#endif
#endif
#ifdef IC_EMISSIVE
    color.rgb = ic_encode(ic_decode(clamp(color.rgb, 0.0, 1.0)) + point.emissive);
#endif
#ifndef IC_BLENDED
    color.a = 1.0;
#endif
    return color;
}
