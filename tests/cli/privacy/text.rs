use serde_json::{Value, json};

use super::{PUBLIC, project, site_text};
use crate::support::{Project, cell};

/// The site of one run in our own format, with these sections.
fn site_of(mut sections: Value) -> String {
    let run = json!({ "format": "speedmatrix", "version": 1, "measurements": [cell(0, 1, 55.0)] });
    sections.as_object_mut().unwrap().extend(run.as_object().unwrap().clone());
    let project = Project::new();
    project.write("results/a.json", sections.to_string()).run(&["build"]).exits(0);
    site_text(&project)
}

fn published_command(command: &str) -> String {
    let project = Project::new();
    let engine = json!({ "launch_command": command });
    let run = json!({ "format": "speedmatrix", "version": 1, "engine": engine, "measurements": [cell(0, 1, 55.0)] });
    let shown = project.write("a.json", run.to_string()).run(&["show", "a.json", "--format", "json"]).exits(0);
    shown.json()["engine"]["launch_command"].as_str().unwrap().into()
}

#[test]
fn accounts_logins_and_passwords_leave_a_command() {
    let commands = [
        ("serve /media/ann/disk/m /run/media/ann/ssd/m", "serve /media/$USER/disk/m /run/media/$USER/ssd/m"),
        ("cd ~ann && serve -m ~ann/m.gguf --x=/scratch/ann", "cd ~$USER && serve -m ~$USER/m.gguf --x=/scratch/$USER"),
        ("serve /data/users/ann/m", "serve /data/users/$USER/m"),
        ("ssh ann@gpu17 vllm serve m", "ssh <host> vllm serve m"),
        ("ssh -p 2222 -l ann -t gpu17 serve", "ssh -p 2222 -l <host> -t <host> serve"),
        ("scp m.gguf ann@gpu17:m && rsync -a ann@box:x .", "scp m.gguf <host>:m && rsync -a <host>:x ."),
        ("ann@gpu17:~$ serve", "<host>:~$ serve"),
        ("echo plum7tree | sudo -S nvidia-smi -pl 300", "echo <redacted> | sudo -S nvidia-smi -pl 300"),
        ("echo 'plum tree'|sudo -u x -kS id", "echo '<redacted>'|sudo -u x -kS id"),
        ("printf '%s\\n' plumtree|sudo -S id", "printf '%s\\n' <redacted>|sudo -S id"),
        ("sudo -S id <<< plumtree", "sudo -S id <<< <redacted>"),
        ("wandb login  0a1b2c; swanlab login -k 3d4e5f", "wandb login  <redacted>; swanlab login -k <redacted>"),
        ("plink -pw plumtree ann@gpu17 serve", "plink -pw <redacted> <host> serve"),
        ("smbclient -U ann%plum -L x; lftp -u ann,plum x", "smbclient -U <redacted> -L x; lftp -u <redacted> x"),
        (r"VLLM_HOST_IP=gpu17 serve -m \\nas\m\a.gguf", r"VLLM_HOST_IP=<host> serve -m \\<host>\m\a.gguf"),
        ("wandb login 0a1b2c3d4e5f && serve", "wandb login <redacted> && serve"),
        ("mysql -u me -pplumtree db; mysqldump -p'a b' db", "mysql -u me -p<redacted> db; mysqldump -p'<redacted>' db"),
        (
            "redis-cli -a plumtree ping; ipmitool -P plum sdr",
            "redis-cli -a <redacted> ping; ipmitool -P <redacted> sdr",
        ),
    ];
    let harmless = "echo 3 | sudo tee /proc/sys/vm/drop_caches; echo a | sudo sort -S 1G\nwandb login && mysql -p db\n\
                    serve /media/models/m.gguf /scratch/m.gguf ~/m image@sha256:abc; git clone git@github.com:a/b";
    let (written, expected): (Vec<_>, Vec<_>) = commands.into_iter().chain([(harmless, harmless)]).unzip();
    let published = published_command(&written.join("\n"));
    assert_eq!(published.lines().collect::<Vec<_>>(), expected.join("\n").lines().collect::<Vec<_>>());
    assert_eq!(published_command(&published), published);
}

#[test]
fn hosts_leave_every_value_that_a_tool_recorded_and_versions_stay() {
    let options =
        [("Draft server", "plover.example.com:9000"), ("host", "curlew"), ("Peers", "10.20.30.40, [fd00::17]")];
    let site = site_of(json!({
        "hardware": { "gpu": "Test GPU, dunlin.lan:50052", "os": "Linux 5.15.167.4-WSL2" },
        "model": { "id": "registry.avocet.io/lab/wren:8b", "served_name": "wren:2407" },
        "engine": {
            "name": "vLLM", "version": "6.4.2.1", "backend": "ROCm 7.1.0.3",
            "options": options.map(|(name, value)| json!({ "name": name, "value": value })),
        },
        "method": { "options": [{ "name": "Extra request fields", "value": r#"{"system":"Be Godwit","top_k":5}"# }] },
    }));
    for private in ["plover", "curlew", "10.20.30", "fd00::17", "dunlin", "avocet", "Godwit"] {
        assert!(!site.contains(private), "{private}");
    }
    for public in ["5.15.167.4-WSL2", "wren:2407", "/lab/wren:8b", "6.4.2.1", "ROCm 7.1.0.3", "top_k"] {
        assert!(site.contains(public), "{public}");
    }
}

#[test]
fn notes_lose_their_comments_and_private_hosts() {
    let notes = "Kept. <!-- Plover --> Also kept.\n\n<!--\n# Curlew\n\n![x](avocet.png)\n-->\n\nMid <!-- Dunlin\n\n\
                 Dunlin --> line.\n\n[//]: # (Godwit)\n\nWrite `<!-- shown -->`. See https://example.org/post, \
                 ~5% or ~tok/s, on ROCm 10.1.2.3.\n\nRun `ssh sandpiper@gpu17`, http://redshank:8000, knot.lan or \
                 192.168.4.17.\n\n<!-- never closed: Ruffed";
    let project = project();
    project.write("results/public.md", notes);
    project.write("results/speedmatrix.toml", "[site]\ndescription = 'Ours. <!-- Whimbrel -->'");
    assert!(!project.run(&["build", "--strict"]).exits(0).stderr.contains("avocet"));
    for site in [site_text(&project), site_of(json!({ "notes": notes }))] {
        for private in
            "Plover Curlew avocet Dunlin Godwit sandpiper redshank knot.lan 168.4.17 Ruffed Whimbrel".split(' ')
        {
            assert!(!site.contains(private), "{private}");
        }
        for public in ["Also kept.", "<!-- shown -->", "https://example.org/post", "~5% or ~tok/s, on ROCm 10.1.2.3"] {
            assert!(site.contains(public), "{public}");
        }
    }
}

#[test]
fn check_reports_a_table_that_is_recognised_but_cannot_be_read() {
    let project = project();
    project.write("results/typed.md", PUBLIC.table().replace("4012.35", "fast").replace("120.13", "slow"));
    project.run(&["check"]).exits(1).says("error: results/typed.md: line 3");
    project.write("results/speedmatrix.toml", "ignore = ['typed.md']").run(&["check"]).exits(0);
}
