#version 330 core
#include "palette.glsl"

in vec3 world;
in vec3 local;
in vec3 normal;

out vec4 pixel;

void main() {
    pixel = cube_color(world, local, face_light(normalize(normal)));
}
