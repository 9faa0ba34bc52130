// A DDA: visits, in order, the cells whose cubes a ray passes over or under.
#include "tile_box.glsl"
#include "ray.glsl"

struct Walk {
    vec2 cell;     // The next to try.
    float reached; // No cube that is left to try begins before this, along the ray.
};

// Starts so far along the ray, in the nearest cell from `min_cell` to `max_cell`.
Walk begin_walk(vec3 origin, float from, vec2 min_cell, vec2 max_cell) {
    vec2 start = (origin.xz + from * forward.xz) / PITCH;
    return Walk(clamp(round(start + last_cell) - last_cell, min_cell, max_cell), from);
}

// Steps past each slab of the cell's `cube` that the ray has left before it can meet another.
void advance(inout Walk walk, Slabs cube) {
    vec2 gap = (PITCH - 2.0 * HALF_SIDE - FLOAT_SLACK) * abs(inverse_forward.xz);
    vec2 next_enter = cube.leave.xz + gap;
#ifdef HORIZON
    // A low ray can run along the gap between two rows, and then passes many cells at once.
    float clear_until = max(min(next_enter.x, next_enter.y), max(cube.enter.x, cube.enter.z));
    bvec2 has_left = lessThan(cube.leave.xz, vec2(clear_until));
    vec2 passed = (clear_until - cube.leave.xz) * (abs(forward.xz) / PITCH)
                - 2.0 * FLOAT_SLACK / PITCH;
    walk.cell += max(ceil(passed), vec2(has_left)) * away.xz;
#else
    bvec2 has_left = lessThanEqual(cube.leave.xz, next_enter.yx);
    walk.cell += vec2(has_left) * away.xz;
#endif
    vec2 entered = mix(cube.enter.xz, next_enter, has_left);
    walk.reached = max(entered.x, entered.y);
}
