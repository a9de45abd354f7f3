//! The threads and sockets that many streams need.

use std::num::NonZero;

/// Leaves half of the cores to a server on the same machine. One thread reads about 100,000 tokens a second.
pub fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    allow_many_connections();
    // Huge pages would only take memory here. A sweep's servers are started by another process, and keep theirs.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    tokio::runtime::Builder::new_multi_thread().worker_threads((cores / 2).clamp(1, 8)).enable_all().build()
}

/// Every stream needs a socket, and shells often allow only 256 or 1,024 open files.
fn allow_many_connections() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let limit = getrlimit(Resource::Nofile);
        // macOS refuses its own hard limit. If both fail, the cell that runs out says so.
        for current in [limit.maximum, Some(10_240)] {
            if setrlimit(Resource::Nofile, Rlimit { current, ..limit }).is_ok() {
                break;
            }
        }
    }
}
