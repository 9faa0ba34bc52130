// The box that holds a tile's cubes at any time.
#include "grid.glsl"

// A little slack, so that rounding cannot lose a cube, but less than the gap between two.
const float PADDED_HALF_SIDE = HALF_SIDE + 0.05;

vec3 tile_centre(vec2 middle_cell) {
    return vec3(middle_cell.x, 0.0, middle_cell.y) * PITCH;
}

vec3 tile_half_size(vec2 cells_each_side) {
    vec2 across = cells_each_side * PITCH;
    return vec3(across.x, abs(amplitude) * WAVE_REACH, across.y) + PADDED_HALF_SIDE;
}
