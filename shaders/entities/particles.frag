#version 330 core

in vec2 offset;
flat in vec3 color;
flat in vec3 rim_color;

out vec4 pixel;

void main() {
    float from_centre = dot(offset, offset);
    if (from_centre > 1.0) {
        discard;
    }
    pixel = vec4(mix(color, rim_color, from_centre), 1.0);
}
