// The grid of cells, each of which holds one cube.
#include "wave.glsl"

// These two are also in the program (wave/field/grid.rs), which places and culls the cubes.
const float PITCH = 1.12;
const float HALF_SIDE = 0.46;

// A cell is counted in pitches from the middle of the grid, so it is whole or a half, and exact.
uniform float last_cell;
uniform vec3 away; // On each axis, the sign of the direction in which the camera looks.

vec3 cube_centre(vec2 cell) {
    vec2 ground = cell * PITCH;
    return vec3(ground.x, wave_height(ground), ground.y);
}
