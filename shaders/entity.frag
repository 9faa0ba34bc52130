#version 330 core
// The program defines TEXTURED, LIT, TWO_SIDED, BLENDED and CUSTOM_SURFACE as the material asks.

uniform sampler2D picture;
uniform vec3 toward_light;
uniform float ambient;

in vec3 world_position;
in vec3 world_normal;
in vec2 surface_uv;
in vec4 surface_color;

out vec4 pixel;

#ifdef CUSTOM_SURFACE
vec4 surface(vec4 color, vec3 position, vec3 normal, vec2 uv);
#endif

void main() {
    vec3 normal = world_normal * inversesqrt(max(dot(world_normal, world_normal), 1e-12));
#ifdef TWO_SIDED
    normal = gl_FrontFacing ? normal : -normal;
#endif
    pixel = surface_color;
#ifdef TEXTURED
    pixel *= texture(picture, surface_uv);
#endif
#ifdef CUSTOM_SURFACE
    pixel = surface(pixel, world_position, normal, surface_uv);
#endif
#ifdef LIT
    pixel.rgb *= mix(max(dot(normal, toward_light), 0.0), 1.0, ambient);
#endif
#ifndef BLENDED
    pixel.a = 1.0;
#endif
}
