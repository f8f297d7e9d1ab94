//! The four steps of `docs/start-up.md`. A step lies inside the block whose items it uses.

#[test]
#[rustfmt::skip]
fn each_step_of_the_guide_runs() {
    {
        use ticktree::{Answer, Instant, Status, Tree, tree};

        #[derive(Default)]
        struct Camera { ms: u32 }

        impl Camera {
            /// Stands for a driver call that returns when the part is ready.
            fn block_for(&mut self, ms: u32) -> bool { self.ms += ms; true }
        }

        fn sensor(camera: &mut Camera) -> Answer { camera.block_for(300).into() }
        fn processor(camera: &mut Camera) -> Answer { camera.block_for(500).into() }
        fn config(camera: &mut Camera) -> Answer { camera.block_for(800).into() }

        tree! { struct Boot for Camera { Sequence { action(sensor), action(processor), action(config) } } }

        let mut camera = Camera::default();
        assert_eq!(Boot::new().tick(&mut camera, Instant::ZERO), Status::Success);
        assert_eq!(camera.ms, 1600);
    }
    {
        use ticktree::{Answer, Instant, Status, Tree, tree};

        /// Stands for a driver.
        #[derive(Default)]
        struct Part { ready_at: Option<u32>, is_dead: bool }

        impl Part {
            fn poll(&mut self, now: u32, takes: u32) -> Answer {
                let ready_at = *self.ready_at.get_or_insert(now + takes);
                if now >= ready_at && !self.is_dead { Answer::Success } else { Answer::Running }
            }
        }

        #[derive(Default)]
        struct Camera { ms: u32, sensor: Part, processor: Part, config: Part, is_degraded: bool }

        fn sensor(camera: &mut Camera) -> Answer { camera.sensor.poll(camera.ms, 300) }
        fn processor(camera: &mut Camera) -> Answer { camera.processor.poll(camera.ms, 500) }
        fn config(camera: &mut Camera) -> Answer { camera.config.poll(camera.ms, 800) }

        fn boot(mut tree: impl Tree<Camera>, camera: &mut Camera) -> Status {
            loop {
                match tree.tick(camera, Instant(camera.ms)) {
                    Status::Running => camera.ms += 10,
                    status => return status,
                }
            }
        }

        tree! { struct Boot for Camera { Sequence { action(sensor), action(processor), action(config) } } }

        let mut camera = Camera::default();
        assert_eq!((boot(Boot::new(), &mut camera), camera.ms), (Status::Success, 1600));
        {
            fn power_down(camera: &mut Camera) { camera.sensor.ready_at = None; }
            fn test_pattern(camera: &mut Camera) -> Answer { camera.is_degraded = true; Answer::Success }

            tree! {
                struct Boot for Camera {
                    Sequence {
                        Fallback { Timeout(msec = 400) { action(sensor, halt = power_down) }, action(test_pattern) },
                        action(processor),
                        action(config),
                    }
                }
            }

            let mut camera = Camera::default();
            camera.sensor.is_dead = true;
            assert_eq!((boot(Boot::new(), &mut camera), camera.ms), (Status::Success, 1700));
            assert!(camera.is_degraded);
            {
                tree! {
                    struct Boot for Camera {
                        Parallel {
                            Fallback { Timeout(msec = 400) { action(sensor, halt = power_down) }, action(test_pattern) },
                            action(processor),
                            action(config),
                        }
                    }
                }

                let mut camera = Camera::default();
                assert_eq!((boot(Boot::new(), &mut camera), camera.ms), (Status::Success, 800));
            }
        }
    }
}

#[test]
fn the_guide_shows_this_code() {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let tested = words(include_str!("guide.rs"));
    let blocks = include_str!("../../../../docs/start-up.md").split("```rust\n");
    let blocks: Vec<_> = blocks
        .skip(1)
        .filter_map(|it| it.split("```").next())
        .collect();
    assert_eq!(blocks.len(), 4);
    for block in blocks {
        assert!(tested.contains(&words(block)), "{block}");
    }
}
