// A rasteriser rounds each corner of a triangle to a fraction of a pixel. That moves a cube's
// edges just enough to change some pixels, so a ray must round too to give the same picture.
// That has a price, so `hit.glsl` does it only where the program finds that it would show.
#include "camera.glsl"
#include "ray.glsl"

uniform vec2 half_viewport; // In pixels.
uniform float subpixels;    // Rounding steps to a pixel.

// How far rounding moves a corner, in pixels.
vec2 rounding_of(vec3 corner) {
    vec2 steps = (on_screen(corner) * half_viewport + view_centre) * subpixels;
    return (roundEven(steps) - steps) / subpixels;
}

// Moves the ray back by as much as rounding moves the cube's nearest edge.
vec3 snapped_origin(vec3 origin, vec3 centre) {
    vec3 local = entry_point(origin, centre) - centre;
    vec3 size = abs(local);
    vec3 along = step(size, min(size.yzx, size.zxy));
    vec3 middle = sign(local) * (1.0 - along);
    vec2 moved = mix(rounding_of(centre + (middle - along) * HALF_SIDE),
                     rounding_of(centre + (middle + along) * HALF_SIDE),
                     clamp(0.5 + dot(local, along) * (0.5 / HALF_SIDE), 0.0, 1.0));
    // A rounded edge can pass exactly through a pixel, which then belongs to the right or above.
    moved -= 1.0 / (32.0 * subpixels);
    return origin - moved.x * pixel_right - moved.y * pixel_up;
}
