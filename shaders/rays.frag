#version 330 core
// Walks the line of sight from cell to cell of the tile, until it meets a cube. The work follows
// the number of pixels, however many cubes lie behind them.
#include "hit.glsl"
#include "tile_box.glsl"

flat in vec2 middle_cell;
flat in vec2 cells_each_side;

out vec4 pixel;

struct Walk {
    vec2 cell;     // The next to try.
    float reached; // How far along the ray that cell begins.
    bool found;
    vec3 centre; // Of the last cube tried.
};

// Goes on until the ray meets a cube that reaches `half_side` each way, or gets to `end`.
//
// The loop tests at its head and carries all that it finds: Mesa 22's llvmpipe garbles a value
// that leaves from the middle of a turn while neighbouring pixels take more turns.
void walk_on(inout Walk walk, vec3 origin, float half_side, float end) {
    vec2 gap = (PITCH - 2.0 * half_side - FLOAT_SLACK) * abs(inverse_forward.xz);
    while (!walk.found && walk.reached < end) {
        walk.centre = cube_centre(walk.cell);
        Crossing cube = cross_box(origin, walk.centre, vec3(half_side));
        walk.found = entry(cube) <= departure(cube);

        // Step on the axis that the ray leaves first, or on both if it slips between the cubes.
        vec2 next_enter = cube.leave.xz + gap;
        bvec2 steps = lessThanEqual(cube.leave.xz, next_enter.yx);
        walk.cell += vec2(steps) * away.xz;
        vec2 entered = mix(cube.enter.xz, next_enter, steps);
        walk.reached = max(entered.x, entered.y);
    }
}

void main() {
    vec3 origin = ray_origin();
    Crossing tile = cross_box(origin, tile_centre(middle_cell), tile_half_size(cells_each_side));
    vec2 start = (origin.xz + entry(tile) * forward.xz) / PITCH;
    vec2 first_cell = clamp(round(start + last_cell) - last_cell,
                            middle_cell - cells_each_side, middle_cell + cells_each_side);

    Walk walk = Walk(first_cell, entry(tile), false, vec3(0.0));
#ifdef SNAP_OUTLINE
    // The rounded test is dear, so only the cubes that the ray comes close to get it.
    while (!walk.found && walk.reached < departure(tile)) {
        walk_on(walk, origin, HALF_SIDE + snap_slack, departure(tile));
        walk.found = walk.found && strikes(origin, walk.centre);
    }
#else
    walk_on(walk, origin, HALF_SIDE, departure(tile));
#endif

    if (!walk.found) {
        discard;
    }
    pixel = struck_color(origin, walk.centre);
}
