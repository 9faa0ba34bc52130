// Shadows and fog are both found from a position that is turned to face the sun: it is taken from
// `ic_origin`, and its z runs away from the sun.
uniform mat4 ic_to_sun;
