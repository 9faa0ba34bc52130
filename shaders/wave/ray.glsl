// Finds a pixel's point on a cube without triangles: the slab test of a ray against a box.
#include "grid.glsl"

// Under an orthographic camera all lines of sight are parallel, and only their origins differ.
uniform vec3 forward;
uniform vec3 inverse_forward;
uniform vec2 viewport_centre; // In pixels.
uniform vec3 centre_ray;      // The origin of the ray there.
uniform vec3 pixel_right;
uniform vec3 pixel_up;

vec3 ray_origin() {
    vec2 offset = gl_FragCoord.xy - viewport_centre;
    return centre_ray + offset.x * pixel_right + offset.y * pixel_up;
}

// How far along the ray it enters and leaves a box's extent on each axis.
struct Slabs {
    vec3 enter;
    vec3 leave;
};

Slabs box_slabs(vec3 origin, vec3 centre, vec3 half_size) {
    vec3 middle = (centre - origin) * inverse_forward;
    vec3 spread = half_size * abs(inverse_forward);
    return Slabs(middle - spread, middle + spread);
}

float entry_distance(Slabs box) {
    return max(box.enter.x, max(box.enter.y, box.enter.z));
}

float exit_distance(Slabs box) {
    return min(box.leave.x, min(box.leave.y, box.leave.z));
}

Slabs cube_slabs(vec3 origin, vec3 centre) {
    return box_slabs(origin, centre, vec3(HALF_SIDE));
}

bool is_hit(Slabs box) {
    return entry_distance(box) <= exit_distance(box);
}
