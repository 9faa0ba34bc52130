// A record places a square tile of cells by the one that is drawn first.
//
// A line of sight only ever steps away in x and in z. So the painter's algorithm is exact: cells
// drawn from the far corner to the near one need no depth buffer, whatever their heights. Drawn the
// other way at one depth, the first to reach a pixel keeps it, and the picture is the same.
#include "camera.glsl"
#include "grid.glsl"
#include "placement.glsl"

uniform float tile_side;
uniform vec2 step_signs; // On x and z, the sign of the order in which cells are drawn.

const vec4 OUT_OF_VIEW = vec4(2.0, 2.0, 2.0, 1.0);

// Rounding makes a cube's cell the same number whichever record reaches it, in either mode.
vec2 tile_cell(vec2 steps) {
    return 0.5 * round(placed_ground() * (2.0 / PITCH)) + steps * step_signs;
}

// The last tiles hang over the edge of the grid.
bool in_grid(vec2 cell) {
    return max(abs(cell.x), abs(cell.y)) <= last_cell;
}
