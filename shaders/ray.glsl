// Finds a pixel's point on a cube without triangles: the line of sight against a box.
#include "grid.glsl"

// Under an orthographic camera all lines of sight are parallel, and only their origins differ.
uniform vec3 forward;
uniform vec3 inverse_forward;
uniform vec2 view_centre; // In pixels.
uniform vec3 pixel_right;
uniform vec3 pixel_up;

vec3 ray_origin() {
    vec2 offset = gl_FragCoord.xy - view_centre;
    return offset.x * pixel_right + offset.y * pixel_up;
}

// How far along the ray it enters and leaves a box's extent on each axis.
struct Crossing {
    vec3 enter;
    vec3 leave;
};

Crossing cross_box(vec3 origin, vec3 centre, vec3 half_size) {
    vec3 middle = (centre - origin) * inverse_forward;
    vec3 spread = half_size * abs(inverse_forward);
    return Crossing(middle - spread, middle + spread);
}

float entry(Crossing box) {
    return max(box.enter.x, max(box.enter.y, box.enter.z));
}

float departure(Crossing box) {
    return min(box.leave.x, min(box.leave.y, box.leave.z));
}

Crossing cross_cube(vec3 origin, vec3 centre) {
    return cross_box(origin, centre, vec3(HALF_SIDE));
}

// Where the ray strikes the cube at `centre`.
vec3 entry_point(vec3 origin, vec3 centre) {
    return origin + entry(cross_cube(origin, centre)) * forward;
}
