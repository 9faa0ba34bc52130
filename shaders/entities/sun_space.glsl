// Shadows and fog are both found from a position that is turned to face the sun: it is taken from
// `ic_origin`, and its z runs away from the sun. Both stages include this.

uniform mat4 ic_to_sun;
// Gives a position's footprint: the largest texel that is fine enough there, in texels of the first
// cascade. It grows with the distance from the camera.
uniform vec4 ic_footprint_row;
uniform float ic_first_texel_size;
