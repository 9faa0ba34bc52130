#version 330 core
#include "hit.glsl"

flat in vec3 centre;

out vec4 pixel;

void main() {
    vec3 origin = ray_origin();
    if (!is_hit(cube_slabs(origin, centre))) {
        discard;
    }
    pixel = hit_color(origin, centre);
}
