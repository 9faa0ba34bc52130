// What an instance plays. `src/entities/drawing/playback_table.rs` writes three texels for each slot:
// its playhead, the playhead that it fades from, and the fade's start and rate.
uniform usamplerBuffer ic_playbacks;
uniform float ic_since_epoch;

// A playhead holds a clip and whether it loops, then the cycles played at the epoch and in a second.
// Returns the share of the clip that has been played.
float ic_phase(uvec4 playhead) {
    // Rounding must not leave the very moment of a step on its earlier side.
    float cycles = uintBitsToFloat(playhead.y) + uintBitsToFloat(playhead.z) * ic_since_epoch + 2e-6;
    return playhead.x >= 0x80000000u ? fract(cycles) : clamp(cycles, 0.0, 1.0);
}
