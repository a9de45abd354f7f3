//! The processes of this machine.

pub struct Process {
    pub id: i32,
    pub parent: i32,
    pub group: i32,
    /// With the id it names one process for ever, although ids are used again.
    pub start: String,
    /// It holds nothing any more, and only waits for its parent to notice.
    pub has_ended: bool,
}

#[cfg(target_os = "linux")]
pub fn all() -> Vec<Process> {
    let boot = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    let read = |entry: std::fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        // They follow a name that may hold anything.
        let fields: Vec<&str> = stat.rsplit(')').next()?.split_whitespace().collect();
        let (&[state, parent, group, ..], &[threads, _, start, ..]) = fields.split_at_checked(17)? else { return None };
        let (parent, group) = (parent.parse().ok()?, group.parse().ok()?);
        let has_ended = matches!(state, "Z" | "X") && matches!(threads, "0" | "1");
        Some(Process { id, parent, group, start: format!("{} {start}", boot.trim()), has_ended })
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

#[cfg(not(target_os = "linux"))]
pub fn all() -> Vec<Process> {
    let mut ps = std::process::Command::new("/bin/ps");
    ps.arg("-ax").args(["pid=", "ppid=", "pgid=", "stat=", "lstart="].into_iter().flat_map(|column| ["-o", column]));
    let listing = ps.envs([("LC_ALL", "C"), ("TZ", "UTC")]).output().map(|output| output.stdout).unwrap_or_default();
    let read = |line: &str| {
        let fields: Vec<&str> = line.split_whitespace().collect();
        let [id, parent, group, state, start @ ..] = &fields[..] else { return None };
        let (id, parent, group) = (id.parse().ok()?, parent.parse().ok()?, group.parse().ok()?);
        Some(Process { id, parent, group, start: start.join(" "), has_ended: state.starts_with('Z') })
    };
    String::from_utf8_lossy(&listing).lines().filter_map(read).collect()
}
