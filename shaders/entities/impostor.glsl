// A model only a few pixels wide, as one point that shows a picture of it from the nearest of many
// directions. `src/mesh/lod/impostor.rs` makes the pictures, and gives their layout.

uniform int ic_side;   // Of one picture, in texels.
uniform int ic_layers; // Of colours, each filtered four times as widely as the one before.
uniform int ic_cells;  // Along an edge of the cube map of directions.
uniform int ic_columns; // These two count the pictures of one layer of the atlas.
uniform int ic_rows;
