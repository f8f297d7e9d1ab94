//! The least host that can talk to an image.

use std::time::Duration;

use tickbench_image::{Image, OptLevel, Platform, Recipe};
use tickbench_rig::{Board, BoardOptions, Connection, CoreState};
use tickbench_wire::{
    Batch, Choice, Conversation, Hello, Measured, Reply, Request, Selected, Step,
};

pub const BAUD: u32 = 115_200;
const WAIT: Duration = Duration::from_millis(20);

pub type Replies = Vec<Reply<String>>;

pub fn recipe(board: &str) -> Recipe {
    Recipe::new(Platform::of(&Board::named(board).unwrap(), BAUD))
}

pub fn build(recipe: &Recipe) -> Image {
    tickbench_image::build(recipe, &mut |_| {}).unwrap_or_else(|error| panic!("{error}"))
}

pub struct Client {
    pub image: Image,
    pub connection: Box<dyn Connection>,
    pub hello: Hello,
    conversation: Conversation,
}

impl Client {
    /// Runs an image that has the benchmarks and every fixture.
    pub fn start(board: &str) -> Self {
        Self::start_at(board, OptLevel::Speed)
    }

    pub fn start_at(board: &str, opt_level: OptLevel) -> Self {
        let options = BoardOptions {
            board: Some(board.into()),
            ..BoardOptions::default()
        };
        let image = build(&Recipe {
            benchmarks: true,
            faults: true,
            opt_level,
            ..recipe(board)
        });
        let mut connection = options.select().unwrap().connect().unwrap();
        connection.load(image.bytes(), &mut |_, _| {}).unwrap();
        connection.reset().unwrap();
        let mut conversation = Conversation::new();
        let hello = (1..100).find_map(|nonce| {
            let bytes = conversation.hello(nonce);
            match exchange(&mut *connection, &mut conversation, &bytes, 10).first() {
                Some(Reply::Hello(hello)) => Some(*hello),
                _ => None,
            }
        });
        Self {
            image,
            connection,
            hello: hello.expect("the agent answers"),
            conversation,
        }
    }

    /// The replies to a batch, as far as they come within so many short waits each frame.
    pub fn send_within(&mut self, batch: &Batch, waits: u32) -> Replies {
        let payloads = batch.payloads().unwrap().iter();
        let replies = payloads.flat_map(|payload| {
            let bytes = self.conversation.frame(payload);
            exchange(&mut *self.connection, &mut self.conversation, &bytes, waits)
        });
        replies.filter(|reply| *reply != Reply::Done).collect()
    }

    pub fn send(&mut self, batch: &Batch) -> Replies {
        self.send_within(batch, 1000)
    }

    pub fn select(&mut self, name: &str, engine: &str) -> Selected {
        let is_it = |reply: &Reply<String>| matches!(reply, Reply::Subject(it) if it.name == name && it.engine == engine);
        let index = self
            .send(Batch::new().push(&Request::List))
            .iter()
            .position(is_it);
        self.select_by(&mut Batch::new(), Choice::Listed(index.expect(name) as u16))
    }

    pub fn select_by(&mut self, batch: &mut Batch, choice: Choice) -> Selected {
        let (leaves, scripts) = (0, 0);
        match &self.send(batch.push(&Request::Select {
            choice,
            leaves,
            scripts,
        }))[..]
        {
            [Reply::Selected(selected)] => *selected,
            other => panic!("{other:?}"),
        }
    }

    /// Ticks the selected subject so many times, and gives the bins and the totals.
    pub fn measure(&mut self, rounds: u32) -> (Vec<(u32, u32)>, Measured) {
        let each = false;
        let replies = self.send(
            Batch::new()
                .plan(&[Step::Tick])
                .push(&Request::Measure { rounds, each }),
        );
        let bins = replies.iter().filter_map(|reply| match reply {
            Reply::Bin { count, ticks } => Some((*count, *ticks)),
            _ => None,
        });
        match replies.last() {
            Some(Reply::Measured(totals)) => (bins.collect(), *totals),
            _ => panic!("{replies:?}"),
        }
    }
}

fn exchange(
    connection: &mut dyn Connection,
    conversation: &mut Conversation,
    mut bytes: &[u8],
    waits: u32,
) -> Replies {
    let (mut replies, mut buffer) = (Vec::new(), [0; 4096]);
    let mut waited = 0;
    while waited < waits && replies.last() != Some(&Reply::Done) {
        if !bytes.is_empty() {
            bytes = &bytes[connection.send(bytes, WAIT).unwrap()..];
        }
        let length = connection.receive(&mut buffer, WAIT).unwrap();
        conversation.feed(&buffer[..length], &mut replies).unwrap();
        if length == 0 {
            waited += 1;
            if !matches!(connection.state(), Ok(CoreState::Running)) {
                break;
            }
        }
    }
    replies
}
