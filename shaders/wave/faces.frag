#version 330 core
#include "palette.glsl"

noperspective in vec3 world;
noperspective in vec3 local;
flat in float light;

out vec4 pixel;

void main() {
    pixel = cube_color(world, local, light);
}
