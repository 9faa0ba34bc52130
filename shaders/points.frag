#version 330 core
#define QUICK_COSINE
#include "ray.glsl"

flat in vec3 centre;

out vec4 pixel;

void main() {
    vec3 origin = ray_origin();
    Crossing cube = cross_box(origin, centre, vec3(HALF_SIDE));
    if (entry(cube) > departure(cube)) {
        discard;
    }
    pixel = color_at_entry(origin, centre, cube);
}
