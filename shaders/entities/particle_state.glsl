// A particle's whole state, from its number, the time and a seed. Nothing is stored.

uniform uint capacity;
uniform uint seed;
uniform float height;
uniform float radius;

// Times are in cycles: one cycle is the flight of the highest particle.
uniform float phase;
uniform vec2 living_ages; // Only these ages were launched while the emitter was on.

struct Particle {
    bool alive;
    float progress; // From 0 at launch to 1 on landing.
    vec3 position; // From the emitter.
};

float random(uint number, uint stream) {
    uint bits = (number * 4u + stream) ^ (seed * 0x9e3779b9u);
    bits = (bits ^ (bits >> 16)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15)) * 0x846ca68bu;
    return float((bits ^ (bits >> 16)) >> 8) / 16777216.0;
}

Particle particle(uint number) {
    // Launches are evenly spaced. A slower particle lands early, and is dead until its next turn.
    float age = fract(phase - (float(number) + 0.5) / float(capacity));
    float speed = mix(0.7, 1.0, random(number, 0u));
    float progress = age / speed;

    float bearing = 6.2831853 * random(number, 1u);
    vec2 drift = radius * sqrt(random(number, 2u)) * age * vec2(cos(bearing), sin(bearing));
    float rise = 4.0 * height * age * (speed - age);
    bool alive = progress < 1.0 && age > living_ages.x && age <= living_ages.y;
    return Particle(alive, progress, vec3(drift.x, rise, drift.y));
}
