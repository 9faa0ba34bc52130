#version 330 core
#include "hit.glsl"

flat in vec3 centre;

out vec4 pixel;

void main() {
    vec3 origin = ray_origin();
    if (!strikes(origin, centre)) {
        discard;
    }
    pixel = struck_color(origin, centre);
}
