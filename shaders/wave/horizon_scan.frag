#version 330 core
// Widens each span to hold earlier ones. Two of these make a prefix scan: see `horizon.glsl`.

uniform sampler2D spans;
uniform int taps;
uniform int stride;

out vec2 span;

void main() {
    ivec2 here = ivec2(gl_FragCoord.xy);
    span = vec2(1e30, -1e30);
    for (int tap = 0; tap < taps; tap++) {
        vec2 other = texelFetch(spans, ivec2(here.x, max(here.y - tap * stride, 0)), 0).xy;
        span = vec2(min(span.x, other.x), max(span.y, other.y));
    }
}
