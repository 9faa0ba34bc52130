#version 330 core
// One point for each living particle, which GL_PRIMITIVES_GENERATED then counts.

layout(points) in;
layout(points, max_vertices = 1) out;

flat in int alive[];

void main() {
    if (alive[0] != 0) {
        // Never drawn, but not (0, 0, 0, 1): with that, NVIDIA's driver counts the dead too.
        gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
        EmitVertex();
    }
}
