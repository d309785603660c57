//! A client and a server that log vector clocks.

use std::collections::BTreeMap;
use std::sync::mpsc::channel;

type Clock = BTreeMap<&'static str, u64>;

struct Logger {
    process: &'static str,
    clock: Clock,
}

impl Logger {
    /// Logs one event, and returns the clock to send along if the event is a send.
    fn log(&mut self, event: &str, received: Option<Clock>, vars: &str) -> Clock {
        for (process, counter) in received.unwrap_or_default() {
            let known = self.clock.entry(process).or_default();
            *known = counter.max(*known);
        }
        *self.clock.entry(self.process).or_default() += 1;
        // Debug output is JSON for plain ASCII names. Use serde_json for anything else.
        let Self { process, clock } = &self;
        println!(r#"{{"process":{process:?},"clock":{clock:?},"event":{event:?},"vars":{vars}}}"#);
        clock.clone()
    }
}

fn main() {
    let ((requests, inbox), (replies, answers)) = (channel(), channel());
    let server = std::thread::spawn(move || {
        let mut logger = Logger { process: "server", clock: Clock::new() };
        logger.log("take request", inbox.recv().ok(), r#"{"busy":true}"#);
        replies.send(logger.log("reply", None, r#"{"busy":false}"#)).unwrap();
    });
    let mut logger = Logger { process: "client", clock: Clock::new() };
    requests.send(logger.log("request", None, r#"{"waiting":true}"#)).unwrap();
    logger.log("take reply", answers.recv().ok(), r#"{"waiting":false}"#);
    server.join().unwrap();
}
