// The box that holds a tile's cubes at any time.
#include "grid.glsl"

// Covers a float's rounding, so that no cube is lost to it.
const float FLOAT_SLACK = 0.01;

vec3 tile_centre(vec2 middle_cell) {
    return vec3(middle_cell.x, 0.0, middle_cell.y) * PITCH;
}

vec3 tile_half_size(vec2 cells_each_side) {
    vec2 across = cells_each_side * PITCH;
    return vec3(across.x, abs(amplitude) * WAVE_REACH, across.y) + (HALF_SIDE + FLOAT_SLACK);
}
