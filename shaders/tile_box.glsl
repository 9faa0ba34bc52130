// The box that holds a tile's cubes at any time.
#include "grid.glsl"

// Slack, so that rounding cannot lose a cube. It must stay under half the gap between two.
#ifdef SNAP_OUTLINE
const float PADDED_HALF_SIDE = HALF_SIDE + 0.09;
#else
const float PADDED_HALF_SIDE = HALF_SIDE + 0.01;
#endif

vec3 tile_centre(vec2 middle_cell) {
    return vec3(middle_cell.x, 0.0, middle_cell.y) * PITCH;
}

vec3 tile_half_size(vec2 cells_each_side) {
    vec2 across = cells_each_side * PITCH;
    return vec3(across.x, abs(amplitude) * WAVE_REACH, across.y) + PADDED_HALF_SIDE;
}
