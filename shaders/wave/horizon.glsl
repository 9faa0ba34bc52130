// Seen from low down, a ray can pass thousands of cubes before it hits one. But all the pixels of
// a column pass the same cubes, so these are visited once for the column: its line over the ground
// is cut into segments, and a texture holds the lowest and highest places on screen that the cubes
// up to each segment's end reach. A ray then starts at the first segment that reaches its pixel.
#include "ray.glsl"

uniform sampler2D horizon; // A column for each of the viewport's, and a row for each segment.
uniform int segments;      // One less than a power of two.
uniform float first_column;
uniform vec3 up;

// Distance over the ground, scaled so that it grows as fast as distance along a ray.
uniform vec2 ground_axis;
uniform float ground_start;
uniform float segment_length;

// How far along the ray a segment begins.
float segment_start(vec3 origin, int segment) {
    return ground_start + float(segment) * segment_length - dot(origin.xz, ground_axis);
}

// A binary search for the first segment that reaches this pixel.
float first_possible_hit(vec3 origin) {
    float height = dot(origin, up);
    int column = int(gl_FragCoord.x - first_column);
    int clear = 0;
    for (int step = (segments + 1) / 2; step > 0; step /= 2) {
        vec2 span = texelFetch(horizon, ivec2(column, clear + step - 1), 0).xy;
        clear += height < span.x || height > span.y ? step : 0;
    }
    return segment_start(origin, clear);
}
