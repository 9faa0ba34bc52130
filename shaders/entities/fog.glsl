uniform vec3 ic_fog_color; // Linear.
uniform vec3 ic_fog_eye;
// Turns the way from the eye, and its length, into the number of times that a colour is halved. An
// orthographic camera measures along its axis.
uniform vec4 ic_fog_measure;

// The share of a point's light that gets through the fog. The position is as `sun_space.glsl` says.
float ic_clearness_at(vec3 position) {
    vec3 sight = position - ic_fog_eye;
    return exp2(-max(dot(ic_fog_measure, vec4(sight, length(sight))), 0.0));
}
