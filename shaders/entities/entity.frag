#version 330 core
#include "shading.glsl"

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
    pixel *= texture(picture, surface_uv);
#endif
#ifdef CUSTOM_SURFACE
    pixel = surface(pixel, world_position, side * normalize(world_normal), surface_uv);
#endif
    pixel = shaded(pixel, side * facing_light);
}
