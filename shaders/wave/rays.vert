#version 330 core
// The `rays` technique: one box for each tile, around everywhere that its cubes can be.
#include "tile.glsl"
#include "tile_box.glsl"

layout(location = 0) in vec3 corner;

uniform float box_margin; // Covers the rasteriser's rounding of the box's outline.

flat out vec2 middle_cell;
flat out vec2 cells_each_side;

void main() {
    vec2 first = tile_cell(vec2(0.0));
    vec2 last = clamp(tile_cell(vec2(tile_side - 1.0)), -last_cell, last_cell);
    middle_cell = 0.5 * (first + last);
    cells_each_side = 0.5 * abs(last - first);

    vec3 centre = tile_centre(middle_cell);
    vec3 half_size = tile_half_size(cells_each_side);
    if (first == last) {
        // A tile of one cube needs no room for the rest of the wave.
        centre = cube_centre(first);
        half_size.y = half_size.x + 0.001 * abs(amplitude);
    }
    vec3 world = centre + sign(corner) * -away * (half_size + box_margin);
    gl_Position = vec4(on_screen(world), 0.0, 1.0);
}
