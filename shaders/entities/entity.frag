#version 330 core
// The program defines the switches below as the material and the mesh ask.

uniform sampler2D picture;
uniform vec4 material_color;
uniform float ambient;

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
    ivec3 levels = ivec3(packed_color) >> ivec3(0, 8, 16) & 255;
    pixel = material_color * vec4(vec3(levels) / 255.0, 1.0);
#ifdef VERTEX_COLORS
    pixel *= tint;
#endif
#ifdef TEXTURED
    pixel *= texture(picture, surface_uv);
#endif
#ifdef CUSTOM_SURFACE
    pixel = surface(pixel, world_position, side * normalize(world_normal), surface_uv);
#endif
#ifdef LIT
    pixel.rgb *= mix(max(side * facing_light, 0.0), 1.0, ambient);
#endif
#ifndef BLENDED
    pixel.a = 1.0;
#endif
}
