// A model only a few pixels wide, as one point that shows a picture of it from the nearest of many
// directions. `src/mesh/lod/impostor.rs` makes the pictures, and gives their layout.

uniform int ic_side;   // Of one picture, in texels.
uniform int ic_layers; // Of colours, each filtered four times as widely as the one before.

const int IC_CELLS = 12; // Along an edge of the cube map of directions.
const ivec2 IC_ATLAS_PICTURES = ivec2(3, 2) * IC_CELLS;
