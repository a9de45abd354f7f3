//! Why a benchmark or a server stopped, in words of our own, so that none of a log's text is published.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::measurement::Outcome;
use super::text::Text;

/// In the order in which one explains another: a program that runs out of memory then fails to load, or crashes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Failure {
    OutOfMemory,
    CouldNotLoad,
    DeviceLost,
    TimedOut,
    Crashed,
    Killed,
    NoResult,
}

/// Each failure's words, and the signs of it in a log, in lower case and parted by `|`.
const FAILURES: [(Failure, &str, &str); 7] = [
    (
        Failure::OutOfMemory,
        "out of memory",
        "out of memory|outofmemory|outofdevicememory|outofhostmemory|out_of_device_memory|out_of_host_memory|\
         bad_alloc|failed to allocate|unable to allocate|cannot allocate memory|malloc failed|insufficient memory|\
         not enough memory|no available memory|oom-kill|oomkilled|larger than the available kv cache memory",
    ),
    (
        Failure::CouldNotLoad,
        "could not load",
        "failed to load model|error loading model|unable to load model|failed to create context|\
         failed to create llama_context|unknown model architecture",
    ),
    (Failure::DeviceLost, "device lost", "devicelost|device lost|device_lost|gpu hang|fallen off the bus"),
    (Failure::TimedOut, "timed out", "timed out|timeouterror|timeout: sending signal|exit 124|code 124|status 124"),
    (
        Failure::Crashed,
        "crashed",
        "segmentation fault|core dumped|terminate called|ggml_abort|ggml_assert|ggml_print_backtrace|cuda error|\
         rocm error|hip error|memory access fault|illegal instruction|bus error|abort trap|sigsegv|sigabrt|\
         traceback (most recent call last)|exit 134|exit 139|code 134|code 139|status 134|status 139",
    ),
    (Failure::Killed, "killed", "killed|sigkill|exit 137|code 137|status 137"),
    (Failure::NoResult, "ended without a result", ""),
];

impl Failure {
    /// The best explanation that a log, or one line of it, gives. The least of several lines' is the log's.
    pub fn in_log(text: &str) -> Option<Self> {
        static SIGNS: LazyLock<(Vec<Failure>, Option<AhoCorasick>)> = LazyLock::new(|| {
            let signs = FAILURES
                .iter()
                .flat_map(|(failure, _, signs)| signs.split_terminator('|').map(|sign| (*failure, sign)));
            let (failures, signs): (Vec<_>, Vec<_>) = signs.unzip();
            (failures, AhoCorasick::builder().ascii_case_insensitive(true).build(signs).ok())
        });
        let (failures, search) = &*SIGNS;
        search.as_ref()?.find_iter(text).map(|sign| failures[sign.pattern()]).min()
    }

    /// The one that a failed cell gives as its reason.
    pub fn of(outcome: &Outcome) -> Option<Self> {
        let Outcome::Failed(reason) = outcome else { return None };
        FAILURES.iter().find(|(_, words, _)| reason.starts_with(words)).map(|(failure, ..)| *failure)
    }

    /// In lower case, as a cell's reason is.
    pub fn words(self) -> &'static str {
        FAILURES[self as usize].1
    }

    pub fn outcome(self) -> Outcome {
        Outcome::Failed(Text::new(self.words()))
    }
}
