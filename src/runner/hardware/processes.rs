//! The processes behind a local port. Only those that we may inspect can be seen to hold it.

use std::collections::BTreeSet;
use std::fs;

use listeners::{Process, Protocol, SocketState};

/// A local port held by one of these leads to another machine. Editors forward the ports of their remote sessions.
#[rustfmt::skip]
const TUNNELS: &[&str] = &[
    "autossh", "chisel", "cloudflared", "code", "cursor", "frpc", "frps", "kubectl", "mobaxterm", "ncat", "oc", "plink",
    "putty", "session-manager-plugin", "socat", "ssh", "sshd", "svchost", "termius", "tsh",
];

/// A command with one of these words serves models, or hands a port to a container.
const SERVERS: [&str; 6] = ["docker-proxy", "llama-server", "ollama", "sglang", "trtllm", "vllm"];

/// Whether the port is known to lead to this machine, so that its hardware is the server's.
pub fn is_served_here(port: u16) -> bool {
    match &holders(port)[..] {
        [] => has_hidden_server(),
        holders => !holders.iter().any(|holder| is_tunnel(&holder.name)),
    }
}

/// As `ssh`, `ssh.exe`, `sshd-session` or `Code Helper (Plugin)`. Linux cuts a name after 15 bytes.
fn is_tunnel(name: &str) -> bool {
    let name = name.to_lowercase();
    let first_word = name.split([' ', '.', '-', ':']).next();
    TUNNELS.iter().any(|tunnel| first_word == Some(tunnel) || (name.len() >= 15 && tunnel.starts_with(&name[..])))
        || TUNNELS.contains(&name.trim_end_matches(".exe"))
}

/// Linux hides the ports of a container or a service that another account runs, but shows its command.
fn has_hidden_server() -> bool {
    let is_server = |process: &u32| {
        let command = read(*process, "cmdline");
        command.split('\0').take(3).any(|word| SERVERS.iter().any(|server| word.contains(server)))
    };
    all().filter(is_server).any(|process| fs::read_dir(format!("/proc/{process}/fd")).is_err())
}

/// The processes that listen on the port, and all that descend from them. Only Linux tells of the latter.
pub fn serving(port: u16) -> BTreeSet<u32> {
    let mut family: BTreeSet<u32> = holders(port).iter().map(|holder| holder.pid).collect();
    let mut others: Vec<(u32, u32)> = all().filter_map(|process| Some((process, parent(process)?))).collect();
    while let Some(place) = others.iter().position(|(_, parent)| family.contains(parent)) {
        family.insert(others.swap_remove(place).0);
    }
    family
}

fn holders(port: u16) -> Vec<Process> {
    let sockets = listeners::get_all().unwrap_or_default().into_iter();
    let listening = sockets.filter(|own| own.protocol == Protocol::TCP && own.state == SocketState::Listen);
    listening.filter(|own| own.socket.port() == port).map(|own| own.process).collect()
}

fn all() -> impl Iterator<Item = u32> {
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

fn read(process: u32, file: &str) -> String {
    fs::read_to_string(format!("/proc/{process}/{file}")).unwrap_or_default()
}

/// It follows the state, after a name that may hold anything.
fn parent(process: u32) -> Option<u32> {
    read(process, "stat").rsplit(')').next()?.split_whitespace().nth(1)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tunnels_are_known_by_their_names_on_each_system() {
        for name in ["ssh", "ssh.exe", "sshd-session", "Code Helper (Plugin)", "PuTTY.exe", "session-manager"] {
            assert!(is_tunnel(name), "{name}");
        }
        for name in ["llama-server", "python3.12", "ollama.exe", "codellama", "com.docker.backend", "LM Studio"] {
            assert!(!is_tunnel(name), "{name}");
        }
    }
}
