#version 330 core
// Walks the ray from cell to cell of the tile, until it hits a cube. The work follows the number
// of pixels, however many cubes lie behind them.
#include "dda.glsl"
#include "hit.glsl"
#include "horizon.glsl"

flat in vec2 middle_cell;
flat in vec2 cells_each_side;

out vec4 pixel;

void main() {
    vec3 origin = ray_origin();
    Slabs tile = box_slabs(origin, tile_centre(middle_cell), tile_half_size(cells_each_side));
    float from = entry_distance(tile);
    float end = exit_distance(tile);
#ifdef HORIZON
    from = max(from, first_possible_hit(origin));
#endif
    Walk walk =
        begin_walk(origin, from, middle_cell - cells_each_side, middle_cell + cells_each_side);

    // The loop tests at its head and has no `break`: Mesa 22's llvmpipe garbles a value that
    // leaves from the middle of an iteration while neighbouring pixels go on looping.
    bool found = false;
    vec3 centre = vec3(0.0);
    while (!found && walk.reached < end) {
        centre = cube_centre(walk.cell);
        Slabs cube = cube_slabs(origin, centre);
        found = is_hit(cube);
        advance(walk, cube);
    }

    if (!found) {
        discard;
    }
    pixel = hit_color(origin, centre);
}
