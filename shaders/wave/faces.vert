#version 330 core
// The `faces` technique: the three faces that the camera can see, on seven shared corners.
#include "palette.glsl"
#include "tile.glsl"

// The mesh faces +x, +y and +z, and is mirrored here to face the camera.
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 facing;
layout(location = 2) in vec2 steps;

noperspective out vec3 world;
noperspective out vec3 local;
flat out float light; // Taken from a triangle's last corner, which only its own face has.

void main() {
    vec2 cell = tile_cell(steps);
    local = corner * -away;
    world = cube_centre(cell) + local;
    light = face_light(facing * -away);
    gl_Position = in_grid(cell) ? vec4(on_screen(world), 0.0, 1.0) : OUT_OF_VIEW;
}
