#version 330 core
// The `tutorial` and `culled` techniques: a whole cube for each record.
#include "camera.glsl"
#include "placement.glsl"
#include "wave.glsl"

layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 facing;

out vec3 world;
out vec3 local;
out vec3 normal;

void main() {
    vec2 ground = placed_ground();
    world = corner + vec3(ground.x, wave_height(ground), ground.y);
    local = corner;
    normal = facing;
    gl_Position = camera * vec4(world, 1.0);
}
