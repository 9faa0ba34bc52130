// Colours are stored and shown as sRGB, and mix in linear light.

vec4 ic_unpack_bytes(uint word) {
    return vec4(ivec4(word) >> ivec4(0, 8, 16, 24) & 255);
}

// These two are minimax fits to the sRGB curves, good to a tenth of a level. A software renderer
// takes several times as long over pow().
vec3 ic_decode(vec3 c) {
    vec3 curve = 0.00106113 + c * (0.02795392 + c * (0.56382668 + c * (0.51828486 - 0.11112659 * c)));
    return mix(curve, c / 12.92, lessThan(c, vec3(0.04045)));
}

// Takes the square root of the light.
vec3 ic_encode_root(vec3 root) {
    vec3 curve = root * (0.82771578 - 0.05225858 * root) + 0.3021057 * sqrt(root) - 0.0775629;
    return mix(curve, 12.92 * root * root, lessThan(root, vec3(0.05595)));
}

vec3 ic_encode(vec3 light) {
    return ic_encode_root(sqrt(max(light, 0.0)));
}
