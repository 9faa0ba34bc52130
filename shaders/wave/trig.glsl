// `sin` and `cos` for the wave and the palette. On a software renderer the built-in ones are a
// large part of a pixel's cost, so the faster techniques ask for a polynomial in their place.

#ifdef QUICK_TRIG

// Within a few millionths. The terms are paired so that they can be worked out side by side.
vec3 cos_turns(vec3 turns) {
    vec3 x = turns - roundEven(turns);
    x *= x;
    vec3 high = (64.928656 - 85.271600 * x) + x * x * (58.790379 - 21.070905 * x);
    return (0.9999992 - 19.738980 * x) + x * x * high;
}

float cosine(float angle) {
    return cos_turns(vec3(angle * 0.15915494)).x;
}

float sine(float angle) {
    return cos_turns(vec3(angle * 0.15915494 - 0.25)).x;
}

#else

vec3 cos_turns(vec3 turns) {
    return cos(6.2831853 * turns);
}

float cosine(float angle) {
    return cos(angle);
}

float sine(float angle) {
    return sin(angle);
}

#endif
