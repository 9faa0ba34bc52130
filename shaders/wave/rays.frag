#version 330 core
// A DDA walks the ray from cell to cell of the tile, until it hits a cube. The work follows the
// number of pixels, however many cubes lie behind them.
#include "hit.glsl"
#include "tile_box.glsl"

flat in vec2 middle_cell;
flat in vec2 cells_each_side;

out vec4 pixel;

void main() {
    vec3 origin = ray_origin();
    Slabs tile = box_slabs(origin, tile_centre(middle_cell), tile_half_size(cells_each_side));
    float reached = entry_distance(tile); // No cube that is left to try begins before this.
    float end = exit_distance(tile);
    vec2 start = (origin.xz + reached * forward.xz) / PITCH;
    vec2 cell = clamp(round(start + last_cell) - last_cell,
                      middle_cell - cells_each_side, middle_cell + cells_each_side);

    // How far along the ray it is from one cube's slab to the next one's, on x and on z.
    vec2 gap = (PITCH - 2.0 * HALF_SIDE - FLOAT_SLACK) * abs(inverse_forward.xz);
    vec2 cells_per_unit = abs(forward.xz) / PITCH;

    // The loop tests at its head and has no `break`: Mesa 22's llvmpipe garbles a value that
    // leaves from the middle of a turn while neighbouring pixels take more turns.
    bool found = false;
    vec3 centre = vec3(0.0);
    while (!found && reached < end) {
        centre = cube_centre(cell);
        Slabs cube = cube_slabs(origin, centre);
        found = is_hit(cube);

        // Step past each slab that the ray has left before it can hit again. Where it runs along
        // the gap between two rows, that is many cells at once.
        vec2 next_enter = cube.leave.xz + gap;
        float clear_until = max(min(next_enter.x, next_enter.y), max(cube.enter.x, cube.enter.z));
        bvec2 has_left = lessThan(cube.leave.xz, vec2(clear_until));
        vec2 passed = (clear_until - cube.leave.xz) * cells_per_unit - 2.0 * FLOAT_SLACK / PITCH;
        cell += max(ceil(passed), vec2(has_left)) * away.xz;
        vec2 entered = mix(cube.enter.xz, next_enter, has_left);
        reached = max(entered.x, entered.y);
    }

    if (!found) {
        discard;
    }
    pixel = hit_color(origin, centre);
}
