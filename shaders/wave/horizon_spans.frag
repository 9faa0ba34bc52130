#version 330 core
// The span on screen of the cubes in one segment of one column: see `horizon.glsl`.
#include "dda.glsl"
#include "horizon.glsl"

// Covers the rounding of a height. A ray within it may walk the whole field, so it is kept small.
uniform float height_slack;

out vec2 span;

void main() {
    vec3 origin = centre_ray + (gl_FragCoord.x + first_column - viewport_centre.x) * pixel_right;
    Slabs field = box_slabs(origin, vec3(0.0), tile_half_size(vec2(last_cell)));
    int segment = int(gl_FragCoord.y);
    float from = max(segment_start(origin, segment), max(field.enter.x, field.enter.z));
    float end = min(segment_start(origin, segment + 1), min(field.leave.x, field.leave.z));

    vec2 centres = vec2(1e30, -1e30);
    Walk walk = begin_walk(origin, from, vec2(-last_cell), vec2(last_cell));
    while (walk.reached < end) {
        vec3 centre = cube_centre(walk.cell);
        Slabs cube = cube_slabs(origin, centre);
        bool is_crossed = max(cube.enter.x, cube.enter.z) <= min(cube.leave.x, cube.leave.z);
        float height = dot(centre, up);
        centres = is_crossed ? vec2(min(centres.x, height), max(centres.y, height)) : centres;
        advance(walk, cube);
    }
    span = centres + vec2(-1.0, 1.0) * (dot(abs(up), vec3(HALF_SIDE)) + height_slack);
}
