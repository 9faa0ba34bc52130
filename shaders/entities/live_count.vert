#version 330 core
#include "particle_state.glsl"

flat out int alive;

void main() {
    alive = int(particle(uint(gl_VertexID)).alive);
}
