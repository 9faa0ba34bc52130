// Poses a vertex from the clips that `src/mesh/animation/baked.rs` lays out. Each count that varies
// is a loop, since a software renderer would run both sides of a branch.

uniform usamplerBuffer ic_poses;
uniform int ic_row_texels;   // Of one pose.
uniform int ic_first_joint;  // These two are where the mesh's binding starts in a row.
uniform int ic_first_weight;

#ifdef IC_SKINNED
// Each has a joint in its upper half and a weight in its lower, the heaviest first.
layout(location = 5) in uvec4 ic_influences;
layout(location = 6) in uvec4 ic_more_influences;
layout(location = 7) in uint ic_targets; // The address of the vertex's morph targets.
#endif

// A vertex before it is skinned, and the matrix that skins it, laid out as a record's.
struct ic_Posed {
    vec3 position;
    vec3 normal;
    mat3x4 skin;
};

mat3x4 ic_joint_at(int texel) {
    return mat3x4(
        uintBitsToFloat(texelFetch(ic_poses, texel)),
        uintBitsToFloat(texelFetch(ic_poses, texel + 1)),
        uintBitsToFloat(texelFetch(ic_poses, texel + 2)));
}

// Adds a `share` of one clip's pose.
void ic_add_pose(uvec4 playhead, int first_joint, float share, inout ic_Posed posed) {
    int clip = int(playhead.x & 0x3ffffffu);
    int cells = 1 << int(playhead.x >> 26 & 15u);
    float phase = ic_phase(playhead);
    int next = min(int(phase * float(cells)), cells - 1);
    int row;
    float fraction;
    do {
        uvec4 span = texelFetch(ic_poses, clip + next);
        fraction = (phase - uintBitsToFloat(span.x)) * uintBitsToFloat(span.y);
        row = clip + int(span.z);
        next = int(span.w);
    } while (fraction >= 1.0 && next != 0);
    fraction = clamp(fraction, 0.0, 1.0);
    vec2 shares = share * vec2(1.0 - fraction, fraction);

#ifdef IC_SKINNED
    uvec4 influences = ic_influences;
#ifdef IC_MANY_JOINTS
    uvec4 more = ic_more_influences;
#else
    uvec4 more = uvec4(0u);
#endif
    do {
        int joint = row + first_joint + 3 * int(influences.x >> 16);
        vec2 weights = shares * (float(int(influences.x & 65535u)) / 65535.0);
        posed.skin += weights.x * ic_joint_at(joint) + weights.y * ic_joint_at(joint + ic_row_texels);
        influences = uvec4(influences.yzw, more.x);
        more = uvec4(more.yzw, 0u);
    } while ((influences.x & 65535u) != 0u);
#else
    int joint = row + first_joint;
    posed.skin += shares.x * ic_joint_at(joint) + shares.y * ic_joint_at(joint + ic_row_texels);
#endif

#ifdef IC_MORPHED
    int entry = row + ic_first_weight;
    uvec4 target;
    do {
        target = texelFetch(ic_poses, entry++);
        float weight = dot(shares, uintBitsToFloat(target.yz));
        uvec4 delta = texelFetch(ic_poses, int(ic_targets + target.x));
        posed.position += weight * uintBitsToFloat(delta.xyz);
        posed.normal += weight / 255.0 * vec3((ivec3(delta.w) >> ivec3(0, 10, 20) & 1023) - 512);
    } while (target.w != 0u);
#endif
}

ic_Posed ic_pose(ic_Record entity, vec3 position, vec3 normal) {
    ic_Posed posed = ic_Posed(position, normal, mat3x4(0.0));
    uvec4 previous = texelFetch(ic_playbacks, entity.playback + 1);
#ifdef IC_SKINNED
    int first_joint = ic_first_joint;
#else
    // Lone meshes on different nodes share a draw, so each brings its joint.
    int first_joint = ic_first_joint + int(previous.w);
#endif
#ifdef IC_FADES
    vec2 fade = uintBitsToFloat(texelFetch(ic_playbacks, entity.playback + 2).xy);
    float share = clamp((ic_since_epoch - fade.x) * fade.y, 0.0, 1.0);
    float left = 1.0;
    uvec4 playhead = entity.playhead;
    do {
        ic_add_pose(playhead, first_joint, share, posed);
        left -= share;
        share = left;
        playhead = previous;
    } while (left > 0.0);
#else
    ic_add_pose(entity.playhead, first_joint, 1.0, posed);
#endif
    return posed;
}
