#version 330 core

in vec2 offset;
flat in vec3 color;

out vec4 pixel;

void main() {
    float from_centre = dot(offset, offset);
    if (from_centre > 1.0) {
        discard;
    }
    pixel = vec4(color * (1.0 - 0.35 * from_centre), 1.0);
}
