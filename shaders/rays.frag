#version 330 core
// Walks the line of sight from cell to cell of the tile, until it meets a cube. The work follows
// the number of pixels, however many cubes lie behind them.
#include "hit.glsl"
#include "tile_box.glsl"

flat in vec2 middle_cell;
flat in vec2 cells_each_side;

out vec4 pixel;

void main() {
    vec3 origin = ray_origin();
    Crossing tile = cross_box(origin, tile_centre(middle_cell), tile_half_size(cells_each_side));
    float end = departure(tile);

    vec2 start = (origin.xz + entry(tile) * forward.xz) / PITCH;
    vec2 cell = clamp(round(start + last_cell) - last_cell,
                      middle_cell - cells_each_side, middle_cell + cells_each_side);

    // How far the ray travels between two cubes, on x and on z.
    vec2 gap = (PITCH - 2.0 * PADDED_HALF_SIDE) * abs(inverse_forward.xz);

    // The loop tests at its head and carries all that it finds: Mesa 22's llvmpipe garbles a value
    // that leaves a loop from the middle of a turn, when neighbouring pixels take more turns.
    vec3 centre = vec3(0.0);
    bool hit = false;
    float reached = entry(tile);
    while (!hit && reached < end) {
        centre = cube_centre(cell);
        hit = strikes(origin, centre);

        // Step on the axis that the ray leaves first, or on both if it slips between the cubes.
        Crossing cube = cross_box(origin, centre, vec3(PADDED_HALF_SIDE));
        vec2 next_enter = cube.leave.xz + gap;
        bvec2 steps = lessThanEqual(cube.leave.xz, next_enter.yx);
        cell += vec2(steps) * away.xz;
        vec2 entered = mix(cube.enter.xz, next_enter, steps);
        reached = max(entered.x, entered.y);
    }

    if (!hit) {
        discard;
    }
    pixel = struck_color(origin, centre);
}
