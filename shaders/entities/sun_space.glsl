// Shadows and fog are both found from a position that is turned to face the sun: it is taken from
// `ic_origin`, and its z runs away from the sun.
uniform mat4 ic_to_sun;

// Times a point's clip w, this gives its footprint: the largest shadow texel that is fine enough
// there, in texels of the farthest cascade.
uniform float ic_footprint_per_w;
