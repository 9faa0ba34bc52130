// Where a draw's cubes stand. This is all that differs between the two modes.

layout(location = 3) in vec4 record; // Instanced: an attribute with divisor 1.
uniform vec4 placement;              // Individual: a uniform, set before each draw.
uniform bool individual;

// Both hold (x, y, z, unused).
vec2 placed_ground() {
    return individual ? placement.xz : record.xz;
}
