#version 330 core
// The `points` technique: one square point for each cube, just wide enough to hold it.
#include "tile.glsl"

uniform float point_size;
uniform vec2 point_reach; // Half a point, in clip coordinates.

flat out vec3 centre;

void main() {
    float row = floor((float(gl_VertexID) + 0.5) / tile_side);
    vec2 cell = tile_cell(vec2(float(gl_VertexID) - row * tile_side, row));
    centre = cube_centre(cell);

    // GL may drop a point whose centre is off screen. Pulled just inside, it still covers the
    // part of its cube that shows.
    vec2 spot = on_screen(centre);
    bool shows = in_grid(cell) && all(lessThan(abs(spot), 1.0 + point_reach));
    gl_Position = shows ? vec4(clamp(spot, -0.99999, 0.99999), 0.0, 1.0) : OUT_OF_VIEW;
    gl_PointSize = point_size;
}
