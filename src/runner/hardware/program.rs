//! Asks another program.

use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Deserializer, Value};

/// `nvidia-smi` hangs when the driver does.
const TIMEOUT: Duration = Duration::from_secs(10);

/// `None` if it is not installed, fails or hangs.
pub fn output_of(program: &str, arguments: &[&str]) -> Option<String> {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null()).env("LC_ALL", "C").env_remove("SPEEDMATRIX_API_KEY");
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(command.output()));
    let output = receiver.recv_timeout(TIMEOUT).ok()?.ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).into())
}

/// The first list or object that begins a line, since tools print their warnings around it. Null if there is none.
pub fn json_of(program: &str, arguments: &[&str]) -> Value {
    let text = output_of(program, arguments).unwrap_or_default();
    let lines = [0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1)).map(|start| &text[start..]);
    let mut starts = lines.filter(|rest| rest.starts_with(['[', '{']));
    starts.find_map(|rest| Deserializer::from_str(rest).into_iter().next()?.ok()).unwrap_or_default()
}
