// What meshes and impostors share of a pixel's colour. The program defines the IC_ switches as the
// material, the mesh and the settings ask. The prefix keeps every name apart from the caller's GLSL.
#include "color.glsl"
#include "fog.glsl"
#include "shadow.glsl"

// These four are linear. The last two are multiplied by the first already.
uniform float ic_ambient;
uniform vec3 ic_sun_color;
uniform vec3 ic_sky_color;
uniform vec3 ic_ground_color;
uniform float ic_min_brightness;
uniform vec4 ic_overlay;  // A colour, and how much of it.

// The entity's own four numbers, for a surface shader to read.
flat in vec4 ic_data;

#ifdef IC_SURFACE_SHADER
vec4 surface(vec4 color, vec3 position, vec3 normal, vec2 uv);
#endif

struct ic_Point {
    vec4 color;        // sRGB, and the opacity.
    vec3 albedo;       // The same in linear light. Only the form that is used is worked out.
    vec3 emissive;     // Linear.
    bool is_lit;
    float facing;      // The cosine between the normal and the sun.
    float upward;      // The same for the sky.
    vec3 sun_position; // See `sun_space.glsl`.
    float w;           // Clip w.
    float clearness;   // See `fog.glsl`.
    vec3 position;     // These three are for a surface shader.
    vec3 normal;
    vec2 uv;
};

out vec4 ic_pixel;

vec4 ic_shade(ic_Point point) {
    // The colour so far, in both forms.
    vec4 color = point.color;
    vec3 light = point.albedo;
#ifdef IC_SURFACE_SHADER
    color = surface(color, point.position, point.normal, point.uv);
#endif
#ifdef IC_OVERLAY
    color = mix(color, vec4(ic_overlay.rgb, 1.0), ic_overlay.a);
#endif
#if defined(IC_SURFACE_SHADER) || defined(IC_OVERLAY)
    light = ic_decode(clamp(color.rgb, 0.0, 1.0));
#endif

#ifdef IC_LIT
    float facing = max(point.facing, 0.0);
#ifdef IC_SHADOWS
    if (facing > 0.0) {
        facing *= ic_sunlight(point.sun_position, point.w);
    }
#endif
    facing = point.is_lit ? facing : 1.0;
    // It fades out at half the rate that the colour rises, so darker still shows as darker.
    float lift = max(ic_min_brightness - 0.5 * max(color.r, max(color.g, color.b)), 0.0);
#ifdef IC_LIGHT_COLORS
    vec3 ambient = mix(ic_ground_color, ic_sky_color, 0.5 + 0.5 * point.upward);
    light *= point.is_lit ? mix(ambient, ic_sun_color, facing) : vec3(1.0);
    color.rgb = ic_encode(light);
#else
    // The light is summed linearly. Encoding it apart from the colour gives the same product under
    // a power curve, and leaves the brightness in full light and in shade exactly as it was set.
    color.rgb *= ic_encode(vec3(mix(facing, 1.0, ic_ambient))).x;
#endif
#ifdef IC_LIFT_DARK
    // Its shadows stay shallow, so that they stand out from a dark background too.
    color.rgb += lift * mix(facing, 1.0, 0.6);
#endif
#if defined(IC_LIFT_DARK) || !defined(IC_LIGHT_COLORS)
    light = ic_decode(clamp(color.rgb, 0.0, 1.0));
#endif
#endif

#ifdef IC_EMISSIVE
    light = min(light + point.emissive, 1.0);
#endif
#ifdef IC_FOG
    light = mix(ic_fog_color, light, point.clearness);
#endif
#if defined(IC_EMISSIVE) || defined(IC_FOG)
    color.rgb = ic_encode(light);
#endif
#ifndef IC_BLENDED
    color.a = 1.0;
#endif
    return color;
}

// A caster has no colour, so the compiler keeps of all this only what may discard it.
void ic_write(ic_Point point) {
    vec4 color = ic_shade(point);
#ifndef IC_CASTER
    ic_pixel = color;
#endif
}
