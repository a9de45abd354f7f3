//! What `nvidia-smi` says.

use std::collections::BTreeSet;

use super::card::{Card, State};
use super::program::output_of;

pub fn cards() -> Vec<Card> {
    let mut cards = ask("--query-gpu=name,memory.total", |[name, memory]| Some(Card::new(name, memory.parse().ok())));
    // Asked apart, since an older driver refuses a whole query for one field that it does not know.
    let mut is_sliced = ask("--query-gpu=mig.mode.current", |[mode]| Some(mode == "Enabled"));
    if is_sliced.len() < cards.len() {
        // Without an answer, a sliced card still shows: it tells its power, but not how busy it is.
        is_sliced = states().iter().map(|state| state.watts.is_some() && state.busy_percent.is_none()).collect();
    }
    if is_sliced.contains(&true) {
        let listing = output_of("nvidia-smi", &["-L"]).unwrap_or_default();
        for (gpu, card) in cards.iter_mut().enumerate().filter(|(gpu, _)| is_sliced.get(*gpu) == Some(&true)) {
            let name = format!("{} (MIG {})", card.name, only_profile(&listing, gpu).unwrap_or("slice"));
            *card = Card { is_sliced: true, ..Card::new(&name, None) };
        }
    }
    cards
}

/// Such as `1g.10gb`, if the slices listed under this GPU are all of one size.
fn only_profile(listing: &str, gpu: usize) -> Option<&str> {
    let own = listing.lines().skip_while(|line| !line.starts_with(&format!("GPU {gpu}:"))).skip(1);
    let slices = own.map_while(|line| line.trim().strip_prefix("MIG ")?.split_whitespace().next());
    let profiles: BTreeSet<&str> = slices.collect();
    profiles.first().copied().filter(|_| profiles.len() == 1)
}

pub fn states() -> Vec<State> {
    ask("--query-gpu=power.draw,utilization.gpu,memory.used,memory.total", |fields: [&str; 4]| {
        let [watts, busy_percent, used_mebibytes, all_mebibytes] = fields.map(|field| field.parse().ok());
        Some(State { watts, busy_percent, used_mebibytes, all_mebibytes })
    })
}

pub fn processes() -> Vec<(usize, u32)> {
    let ids = ask("--query-gpu=uuid", |[id]| Some(id.to_owned()));
    ask("--query-compute-apps=gpu_uuid,pid", |[gpu, process]| {
        ids.iter().position(|id| id == gpu).zip(process.parse().ok())
    })
}

/// Reads each row of a query. A field that a GPU lacks is a word, such as `[N/A]`.
fn ask<const FIELDS: usize, T>(query: &str, read: impl Fn([&str; FIELDS]) -> Option<T>) -> Vec<T> {
    let listing = output_of("nvidia-smi", &[query, "--format=csv,noheader,nounits"]).unwrap_or_default();
    let row = |line: &str| read(line.split(',').map(str::trim).collect::<Vec<_>>().try_into().ok()?);
    listing.lines().filter_map(row).collect()
}
