//! The GPUs that AIPerf watched. By default they are the client's, so they count only if they were busy.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::metrics::{Reported, average};
use crate::formats::json::{Keyed, Scalar, or_empty};
use crate::model::Setup;
use crate::model::engine::gpus_present;

const BUSY_PERCENT: f64 = 20.0;

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
pub struct Telemetry {
    endpoints: Keyed<IgnoredAny, Exporter>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Exporter {
    gpus: Keyed<IgnoredAny, Gpu>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Gpu {
    gpu_name: Scalar,
    gpu_uuid: Scalar,
    #[serde(deserialize_with = "or_empty")]
    metrics: GpuMetrics,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct GpuMetrics {
    gpu_utilization: Option<Reported>,
    nvidia_gpu_utilization: Option<Reported>,
    amd_gfx_activity: Option<Reported>,
    gpu_power_usage: Option<Reported>,
    nvidia_power_usage: Option<Reported>,
    amd_power: Option<Reported>,
}

pub struct BusyGpus {
    pub hardware: Setup,
    /// Of all the GPUs together. `None` unless each has a reading.
    pub watts: Option<f64>,
}

impl Telemetry {
    pub fn busy_gpus(&self) -> Option<BusyGpus> {
        // Two exporters may report one GPU.
        let reported = self.endpoints.0.iter().flat_map(|(_, exporter)| &exporter.gpus.0);
        let distinct: BTreeMap<_, _> = reported.map(|(_, gpu)| (gpu.gpu_uuid.get(), gpu)).collect();
        let names: Vec<&str> = distinct.values().filter_map(|gpu| gpu.gpu_name.get()).collect();
        distinct.values().any(|gpu| gpu.metrics.load() >= Some(BUSY_PERCENT)).then(|| BusyGpus {
            hardware: gpus_present(&names, None),
            watts: distinct.values().map(|gpu| gpu.metrics.watts()).sum(),
        })
    }
}

impl GpuMetrics {
    fn load(&self) -> Option<f64> {
        average(&self.gpu_utilization).or(average(&self.nvidia_gpu_utilization)).or(average(&self.amd_gfx_activity)).0
    }

    fn watts(&self) -> Option<f64> {
        average(&self.gpu_power_usage).or(average(&self.nvidia_power_usage)).or(average(&self.amd_power)).positive()
    }
}
