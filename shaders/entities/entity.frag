#version 330 core
#include "shading.glsl"

uniform float cutoff;

flat in uint packed_color;
in float facing_light;
in vec4 tint;
in vec3 world_position;
in vec3 world_normal;
in vec2 surface_uv;

out vec4 pixel;

#ifdef CUSTOM_SURFACE
vec4 surface(vec4 color, vec3 position, vec3 normal, vec2 uv);
#endif

void main() {
#ifdef TWO_SIDED
    float side = gl_FrontFacing ? 1.0 : -1.0;
#else
    float side = 1.0;
#endif
    pixel = base_color(packed_color);
#ifdef VERTEX_COLORS
    pixel *= tint;
#endif
#ifdef TEXTURED
    pixel *= straight_color(texture(picture, surface_uv));
#endif
#ifdef CUTOUT
    float alpha = 1.0;
#ifdef VERTEX_COLORS
    alpha *= tint.a;
#endif
#ifdef PREMULTIPLIED
    // Not from a mipmap: those average a leaf's alpha away, and a far tree would dissolve.
    alpha *= textureLod(picture, surface_uv, 0.0).a;
#endif
    if (alpha < cutoff) {
        discard;
    }
#endif
#ifdef CUSTOM_SURFACE
    pixel = surface(pixel, world_position, side * normalize(world_normal), surface_uv);
#endif
    pixel = shaded(pixel, side * facing_light);
}
