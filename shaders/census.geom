#version 330 core
// One point for each living particle, which GL_PRIMITIVES_GENERATED then counts.

layout(points) in;
layout(points, max_vertices = 1) out;

flat in int alive[];

void main() {
    if (alive[0] != 0) {
        gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
        EmitVertex();
    }
}
