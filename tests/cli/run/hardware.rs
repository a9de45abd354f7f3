//! This machine's GPUs, their power and its processor, with stand-ins for the programs that tell of them.

use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, OnceLock};

use serde_json::json;

use super::*;

/// A server, and the only programs that the runner can find.
struct Rig {
    bench: Bench,
}

impl Rig {
    /// The file `busy` appears in the folder with the first request.
    fn new(mut setup: Setup) -> Self {
        let (marker, script) = (Arc::new(OnceLock::<std::path::PathBuf>::new()), setup.script);
        let seen = marker.clone();
        setup.script = Box::new(move |chat, reply| {
            std::fs::write(seen.get().unwrap(), "").unwrap();
            script(chat, reply);
        });
        let bench = Bench::new(setup);
        marker.set(bench.project.path("busy")).unwrap();
        Self { bench }
    }

    /// A program that answers the arguments of each shell pattern with its text, and fails on any others.
    fn program(self, name: &str, answers: &[(&str, String)]) -> Self {
        let cases: String = answers.iter().map(|(pattern, text)| format!("{pattern}) echo '{text}';;\n")).collect();
        let script = format!(
            "#!/bin/sh\n[ -e busy ] && state=busy || state=idle\ncase \"$state $*\" in\n{cases}*) exit 2;;\nesac\n"
        );
        // Another test may fork while a file is open here, which would keep it from running. So `cp` writes it.
        let (source, program) = (format!("bin/{name}.txt"), self.bench.project.path(&format!("bin/{name}")));
        self.bench.project.write(&source, script);
        assert!(
            std::process::Command::new("cp")
                .arg(self.bench.project.path(&source))
                .arg(&program)
                .status()
                .unwrap()
                .success()
        );
        std::fs::set_permissions(program, PermissionsExt::from_mode(0o755)).unwrap();
        self
    }

    /// Four GPUs: a small one that drives a screen, two that the server uses, and one busy with other work.
    fn nvidia(self, processes: String) -> Self {
        let states = |load: &str| format!("20.10, 4, 600, 8192\n{load}\n{load}\n290.00, 99, 30000, 97887");
        self.program(
            "nvidia-smi",
            &[
                (
                    "*--query-gpu=name,memory.total*",
                    "NVIDIA T1000, 8192".to_owned() + &"\nNVIDIA RTX PRO 6000, 97887".repeat(3),
                ),
                ("*--query-gpu=uuid*", "GPU-a0\nGPU-b1\nGPU-c2\nGPU-d3".into()),
                ("*--query-compute-apps=gpu_uuid,pid*", processes),
                ("idle*--query-gpu=power.draw,*", states("31.00, 0, 90000, 97887")),
                ("busy*--query-gpu=power.draw,*", states("250.50, 88, 90000, 97887")),
            ],
        )
    }

    fn run(&self, flags: &str) -> Output {
        Output::of(self.bench.command(flags).env("PATH", self.bench.project.path("bin")))
    }

    fn decode(&self, flags: &str) -> Output {
        self.run(&with_decode_defaults(&format!("--duration 1.5 {flags}")))
    }

    fn hardware(&self, fields: &[&str]) -> Value {
        fields.iter().map(|field| self.bench.file()["hardware"][field].clone()).collect()
    }
}

/// The mock listens in this process.
fn ours() -> String {
    format!("GPU-b1, {0}\nGPU-c2, {0}\nGPU-d3, 1", std::process::id())
}

#[test]
fn power_is_that_of_the_gpus_on_which_the_server_runs() {
    let rig = Rig::new(Setup::default()).nvidia(ours());
    rig.decode("--rates 2 --max-tokens 200").exits(0).says("2 × RTX PRO 6000").says("501 W");
    assert_eq!(
        rig.hardware(&["gpu", "gpu_count", "gpus_present", "vram_gb"]).to_string().replace(".0", ""),
        r#"["RTX PRO 6000",2,4,96]"#
    );
    for row in rig.bench.rows() {
        assert!((number(&row, "power_w") - 501.0).abs() < 1e-6 && !row["remarks"].contains("Power"), "{row:?}");
        assert!((number(&row, "tokens_per_joule") * 501.0 / number(&row, "total_tok_s") - 1.0).abs() < 1e-3);
    }
}

#[test]
fn a_server_in_a_container_uses_the_gpus_that_it_makes_busier() {
    let rig = Rig::new(Setup::default()).nvidia(String::new());
    rig.decode("").exits(0).says("Power is that of the 2 GPUs that this cell made busier");
    assert_eq!(number(&rig.bench.row(), "power_w"), 501.0);
    assert_eq!(rig.hardware(&["gpu_count"]), json!([null]));
}

#[test]
fn power_is_left_out_if_the_engine_counts_other_gpus_unless_they_are_named() {
    let rig = Rig::new(engines::sglang_on_eight(1, 1)).nvidia(String::new());
    rig.decode("").exits(0).says("the server uses 8 GPUs, but 2 GPUs showed it");
    assert!(!rig.bench.project.read(OUT).contains("power_w"));

    let rig = Rig::new(Setup::default()).nvidia(ours());
    rig.decode("--gpus 4").exits(2).says("they list 4 GPUs");
    rig.decode("--gpus 3,1").exits(0);
    rig.run("--resume --concurrency 2").exits(0);
    assert!(rig.bench.rows().iter().all(|row| number(row, "power_w") == 540.5));
}

#[test]
fn a_server_that_is_elsewhere_or_on_the_cpu_has_no_power() {
    let proxied = Rig::new(Setup::default()).nvidia(ours());
    proxied.decode(&format!("--proxy {}", proxied.bench.server.url)).exits(0);
    let ollama = |path: &str, page: Value| {
        let mut setup = engines::ollama();
        setup.pages.insert(path.into(), page.to_string());
        let rig = Rig::new(setup).nvidia(ours());
        rig.decode("").exits(0);
        rig
    };
    let cloud = ollama("/api/show", json!({ "remote_host": "https://far.example" }));
    let cpu = ollama("/api/ps", json!({ "models": [{ "name": "tiny:latest", "size": 9, "size_vram": 0 }] }));
    for rig in [proxied, cloud, cpu] {
        assert!(["power_w", "RTX"].iter().all(|text| !rig.bench.project.read(OUT).contains(text)));
    }
}

#[test]
fn a_gpu_that_tells_no_power_gives_no_partial_sum() {
    let answers = [
        ("*name,memory.total*", "NVIDIA GB10, [N/A]\nNVIDIA GB10, [N/A]".into()),
        ("*power.draw*", "[N/A], 90, [N/A], [N/A]\n40.00, 90, [N/A], [N/A]".into()),
    ];
    let rig = Rig::new(Setup::default()).program("nvidia-smi", &answers);
    rig.decode("--gpus 0,1").exits(0);
    assert_eq!(rig.hardware(&["gpu", "vram_gb"]), json!(["GB10", null]));
    assert!(!rig.bench.project.read(OUT).contains("power_w"));
}

#[test]
fn amd_gpus_are_read_in_the_forms_of_rocm_6_and_7() {
    for wrap in [|gpus| gpus, |gpus| json!({ "gpu_data": gpus })] as [fn(Value) -> Value; 2] {
        let each = |gpu: &dyn Fn(u32) -> Value| wrap((0..2).map(gpu).collect()).to_string();
        let amount = |value: u64, unit: &str| json!({ "value": value, "unit": unit });
        let card = |gpu| json!({ "gpu": gpu, "asic": { "market_name": "Instinct MI300X" }, "vram": { "size": amount(196_592, "MB") } });
        let state = |gpu| json!({ "gpu": gpu, "power": { "socket_power": amount(140 + 500 * u64::from(gpu), "W") }, "usage": { "gfx_activity": "N/A" } });
        let process = |gpu| {
            let process =
                json!({ "pid": std::process::id(), "memory_usage": { "vram_mem": amount(u64::from(gpu) << 36, "B") } });
            json!({ "gpu": gpu, "process_list": [{ "process_info": process }] })
        };
        let answers =
            [("*static*--json", each(&card)), ("*metric*--json", each(&state)), ("*process*--json", each(&process))];
        let rig = Rig::new(Setup::default()).program("amd-smi", &answers);
        rig.decode("").exits(0);
        assert_eq!(rig.hardware(&["gpu", "gpu_count", "gpus_present"]), json!(["Instinct MI300X", 1, 2]));
        assert_eq!(
            (rig.bench.file()["hardware"]["vram_gb"].as_f64(), number(&rig.bench.row(), "power_w")),
            (Some(192.0), 640.0)
        );
    }
}

/// A GPU as `amd-smi` lists it. It is busy while the server is.
struct Radeon {
    asic: Value,
    vram: u32,
    power: Value,
    memory: Value,
    /// What the server's process holds on it, if that can be seen.
    held: Option<Value>,
}

impl Radeon {
    fn card(held: Option<Value>) -> Self {
        let asic = json!({ "market_name": "Radeon RX 9070 XT", "target_graphics_version": "gfx1201" });
        Self { asic, vram: 16_304, power: json!({ "socket_power": 290 }), memory: json!({ "used_vram": 9000 }), held }
    }

    fn in_processor(asic: Value, held: Option<Value>) -> Self {
        let power = json!({ "socket_power": "N/A", "apu_average_socket_power": { "value": 95, "unit": "W" } });
        Self {
            asic,
            vram: 512,
            power,
            memory: json!({ "used_vram": 140, "total_gtt": 98_304, "used_gtt": 40_000 }),
            held,
        }
    }
}

impl Rig {
    /// `around` has a `{}` for the JSON.
    fn amd(self, around: &str, gpus: &[Radeon]) -> Self {
        let each = |entry: &dyn Fn(&Radeon) -> Value| {
            around.replace("{}", &format!("{:#}", json!({ "gpu_data": gpus.iter().map(entry).collect::<Value>() })))
        };
        let state = |busy: u32| {
            each(&|gpu| json!({ "power": gpu.power, "usage": { "gfx_activity": busy }, "mem_usage": gpu.memory }))
        };
        let process = |held: &Value| json!({ "process_info": { "pid": std::process::id(), "memory_usage": held } });
        let answers = [
            ("*static*", each(&|gpu| json!({ "asic": gpu.asic, "vram": { "size": gpu.vram } }))),
            ("idle*metric*", state(2)),
            ("busy*metric*", state(97)),
            ("*process*", each(&|gpu| json!({ "process_list": gpu.held.iter().map(process).collect::<Value>() }))),
        ];
        self.program("amd-smi", &answers)
    }

    /// The name, memory and number in the machine of the GPUs, and their power.
    fn measured(&self) -> String {
        self.decode("").exits(0);
        let hardware = self.hardware(&["gpu", "vram_gb", "gpus_present"]).to_string().replace(".0,", ",");
        format!("{hardware} {}", self.bench.row().get("power_w").map_or("", String::as_str))
    }
}

#[test]
fn strix_halo_has_its_name_its_shared_memory_and_the_power_of_its_package() {
    for (listed, units, name) in [("AMD Radeon Graphics", 40, "8060S"), ("Strix Halo [Radeon Graphics]", 32, "8050S")] {
        let asic = json!({ "market_name": listed, "device_id": "0x1586", "num_compute_units": units });
        let chip = Radeon::in_processor(asic, Some(json!({ "vram_mem": 0, "gtt_mem": 4e10 })));
        let rig = Rig::new(Setup::default()).amd("{}", &[chip]);
        assert_eq!(rig.measured(), format!(r#"["AMD Radeon {name} Graphics",96,1] 95"#));
        assert_eq!(rig.hardware(&["gpu_count"]), json!([1]));
        assert!(rig.bench.row()["remarks"].contains("whole package"));
    }
}

#[test]
fn text_around_amd_smi_s_json_is_passed_over() {
    let rig = Rig::new(Setup::default()).amd("[WARNING] No access to:\n  • card1\n\n{}\nDone.", &[Radeon::card(None)]);
    assert_eq!(rig.measured(), r#"["Radeon RX 9070 XT",16,1] 290"#);
    assert!(!rig.bench.row()["remarks"].contains("package"));
}

#[test]
fn a_processor_s_graphics_do_not_name_a_run_beside_a_card() {
    let held = json!({ "vram_mem": 4096 });
    for (asic, held) in [
        (json!({ "market_name": "Raphael", "target_graphics_version": "gfx1036" }), None),
        (json!({ "market_name": "Phoenix1 [Radeon 780M]" }), Some(held)),
    ] {
        let rig = Rig::new(Setup::default()).amd("{}", &[Radeon::in_processor(asic, held.clone()), Radeon::card(held)]);
        assert_eq!(rig.measured(), r#"["Radeon RX 9070 XT",16,1] 290"#);
    }
}

#[test]
fn an_idle_card_of_another_vendor_does_not_name_a_run() {
    let screen = [("*name,memory.total*", "NVIDIA T400, 2048".into()), ("*power.draw*", "6.00, 1, 350, 2048".into())];
    for (held, present) in [(Some(json!({ "vram_mem": 9e9 })), 2), (None, 1)] {
        let rig = Rig::new(Setup::default()).program("nvidia-smi", &screen).amd("{}", &[Radeon::card(held)]);
        assert_eq!(rig.measured(), format!(r#"["Radeon RX 9070 XT",16,{present}] 290"#));
    }
}

#[test]
fn a_mig_slice_is_called_one_and_has_no_power() {
    let slice = |profile: &str| format!("\n  MIG {profile}     Device  0: (UUID: MIG-e4)");
    for (mode, slices, expected) in [
        ("Enabled", slice("1g.10gb") + &slice("1g.10gb"), r#"["H100 PCIe (MIG 1g.10gb)",null,1] "#),
        ("Enabled", slice("3g.40gb") + &slice("1g.10gb"), r#"["H100 PCIe (MIG slice)",null,1] "#),
        ("", String::new(), r#"["H100 PCIe (MIG slice)",null,1] "#),
        ("Disabled", String::new(), r#"["H100 PCIe",80,1] 240"#),
    ] {
        let answers = [
            ("*name,memory.total*", "NVIDIA H100 PCIe, 81559".into()),
            (if mode.is_empty() { "never" } else { "*mig.mode.current*" }, mode.into()),
            ("*-L", format!("GPU 0: NVIDIA H100 PCIe (UUID: GPU-a0){slices}")),
            ("*--query-gpu=uuid*", "GPU-a0".into()),
            ("*compute-apps*", format!("GPU-a0, {}", std::process::id())),
            ("*power.draw*", "240.00, [N/A], 9000, 81559".into()),
        ];
        let rig = Rig::new(Setup::default()).program("nvidia-smi", &answers);
        assert_eq!(rig.measured(), expected);
        assert_eq!(rig.bench.file()["caveats"].to_string().contains("only a slice"), mode != "Disabled");
    }
}

#[test]
fn apple_s_gpu_is_named_with_its_cores() {
    let profile = json!({ "SPDisplaysDataType": [{ "_name": "Apple M3 Max", "sppci_model": "Apple M3 Max", "sppci_cores": "40" }] });
    let rig =
        Rig::new(Setup::default()).program("system_profiler", &[("*SPDisplaysDataType*-json", profile.to_string())]);
    rig.decode("").exits(0);
    assert_eq!(rig.hardware(&["gpu"]), json!(["Apple M3 Max"]));
    assert_eq!(rig.bench.file()["engine"]["options"], json!([{ "name": "gpu_cores", "value": "40" }]));
}

#[test]
fn an_arm_processor_is_named_by_its_kinds_of_core() {
    let listing = "Architecture: aarch64\nVendor ID: ARM\n  Model name: Cortex-X925\n    BIOS Model name: Spark\n  Model name: Cortex-A725";
    let rig = Rig::new(Setup::default()).program("lscpu", &[("*", listing.into())]);
    rig.decode("").exits(0);
    assert_eq!(rig.hardware(&["cpu"]), json!(["Cortex-X925 + Cortex-A725"]));
}
