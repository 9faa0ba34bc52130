// An entity only a few pixels wide, as one point that shows a picture of its mesh from the nearest
// of many directions. `src/mesh/impostor.rs` makes the pictures, and gives their layout.

uniform usamplerBuffer impostor;
uniform int directions; // Along each side of the octahedral map.
uniform int side;       // Of one picture, in texels.
