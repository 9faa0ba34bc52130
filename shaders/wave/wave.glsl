// The wave. Every technique takes its heights from here.
#include "trig.glsl"

uniform float time; // Seconds, wrapped at 10 pi, where this wave repeats.
uniform float amplitude;

// No cube rises or sinks by more than this many amplitudes. The program reads this line to
// decide what can be in view, so raise it if you make the wave taller.
const float WAVE_REACH = 1.35;

// How far the cube that stands at `ground` (x, z) has risen.
float wave_height(vec2 ground) {
    float rings = sine(0.65 * length(ground) - 1.8 * time);
    float swell = 0.35 * cosine(0.5 * ground.x + 0.35 * ground.y + time);
    return amplitude * clamp(rings + swell, -WAVE_REACH, WAVE_REACH);
}
