use crate::harness::*;
use instanced_cubes::{
    Count, Entity, Material,
    entities::{Emitter, Shader},
};

#[test]
fn counts_are_pending_and_then_arrive() {
    let (studio, mut world) = Studio::new();
    world.settings.max_instances = 10.try_into().unwrap();
    let id = world.add_emitter(&Emitter { capacity: 10_000, ..Emitter::default() }).unwrap();
    let issued = world.render(&studio.camera, studio.target.size()).unwrap();
    assert_eq!((issued.draws, issued.draw_calls), (2, 1));
    assert_eq!(
        [issued.instanced_draws, issued.instances, issued.submitted_draws],
        [Count::Pending; 3]
    );

    let counted = studio.stats(&mut world);
    assert_eq!(
        (counted.instanced_draws, counted.instance_groups, counted.primitives),
        (1, 1, 10_000)
    );
    assert!(
        (8300..8700).contains(&counted.instances) && counted.submitted_draws == counted.instances
    );
    world.settings.grouping = false;
    assert_eq!(studio.counts(&mut world), [1, 1, counted.instances, 0]);

    world.remove_emitter(id).unwrap();
    assert!(
        world.remove_emitter(id).is_err()
            && world.add_emitter(&Emitter { capacity: 0, ..Emitter::default() }).is_err()
    );
}

#[test]
fn a_particle_draw_is_instanced_only_while_more_than_one_lives() {
    let (studio, mut world) = Studio::new();
    // One launch every tenth of a second, from 0.05, for as long as the emitter is active.
    world
        .add_emitter(&Emitter {
            capacity: 100,
            cycle: 10.0,
            active: 0.0..0.3,
            ..Emitter::default()
        })
        .unwrap();
    for (time, living) in [(-1.0, 0), (0.1, 1), (0.2, 2), (3.0, 3), (10.4, 0), (1e6, 0)] {
        world.time = time;
        let stats = studio.stats(&mut world);
        assert_eq!(
            (stats.instances, stats.instanced_draws),
            (living, u64::from(living > 1)),
            "at {time}"
        );
        if living == 0 {
            assert!(studio.picture(&mut world).pixels().iter().all(|&pixel| pixel == BACKGROUND));
        }
    }
}

#[test]
fn reading_does_not_wait_for_a_frame_that_is_still_being_drawn() {
    let (studio, mut world) = Studio::new();
    // Few vertices, so it is issued at once, and a great deal of shading to follow.
    let text = "vec4 surface(vec4 color, vec3 position, vec3 normal, vec2 uv) {
        for (int turn = 0; turn < 4000; turn++) uv = sin(uv.yx + position.xy);
        return vec4(uv, 0, 1);
    }";
    let slow = Material {
        shader: Shader::Surface(text.into()),
        depth_test: false,
        blend: Some(0.5),
        ..Material::default()
    };
    let wall = Entity { transform: at(0.0, 0.0, 8.5), ..cube_in(&mut world, &slow) };
    world.add_emitter(&Emitter::default()).unwrap();
    let finished = studio.stats(&mut world);

    spawn_many(&mut world, wall, 8);
    world.render(&studio.camera, studio.target.size()).unwrap();
    assert_eq!(world.completed_stats(), Some(finished));
    studio.gpu.finish();
    assert_eq!(world.completed_stats().unwrap().frame, finished.frame + 1);
}
