// The colours. Every technique takes its pixels from here.
#include "trig.glsl"

float face_light(vec3 normal) {
    return 0.32 + 0.68 * max(dot(normal, normalize(vec3(-0.45, 0.85, -0.55))), 0.0);
}

// `world` is the point on the risen cube, and `local` the same point from the cube's centre.
vec4 cube_color(vec3 world, vec3 local, float light) {
    float phase = 0.022 * world.x + 0.055 * world.y + 0.018 * world.z;
    vec3 hue = 0.55 + 0.45 * cos_turns(phase + vec3(0.02, 0.35, 0.65));

    // On a face, one coordinate is at its limit. Near an edge, so is the next largest.
    vec3 size = abs(local);
    float median = max(min(size.x, size.y), min(max(size.x, size.y), size.z));
    float edge = smoothstep(0.425, 0.455, median);

    return vec4(hue * light + edge * vec3(0.12, 0.18, 0.22), 1.0);
}
