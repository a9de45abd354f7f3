//! What a reader must know about one table of a study: what else differed, and what its marks mean.

use std::collections::{BTreeMap, BTreeSet};

use super::wording::{Wording, few, figure};
use crate::analysis::apart::{Variation, level_in, variations};
use crate::analysis::study::*;
use crate::model::{Group, Load, Metric, Phase, Role, Status, Text, Tokens, human, key};
use crate::render::labels::sentence;
use crate::render::sheet::Note;

/// Repeats that are further apart than this were probably not the same experiment.
const DOUBTFUL_REPEATS: f64 = 1.1;

struct Notes<'n> {
    words: &'n Wording<'n, 'n>,
    space: &'n Space<'n>,
    slots: Vec<&'n Slot<'n>>,
    verdicts: Vec<&'n Verdicts>,
    /// Those that have a cell.
    runs: Vec<usize>,
}

/// Of some of the study's tables, or all.
pub fn of<'n>(words: &'n Wording<'n, 'n>, tables: &'n [(Table<'n>, Verdicts)]) -> Vec<Note> {
    let slots: Vec<&Slot> = tables.iter().flat_map(|(table, _)| table.slots.values()).collect();
    let runs = Vec::from_iter(slots.iter().flat_map(|slot| slot.entry.runs.iter().copied()).collect::<BTreeSet<_>>());
    let notes = Notes { words, space: words.space(), slots, verdicts: tables.iter().map(|it| &it.1).collect(), runs };
    let mut all = notes.differences();
    all.extend(notes.unknown_subjects());
    all.extend(
        notes.mixes_means().then(|| {
            Note::caution("Statistics differ", "means are set against medians, and a mean is often the higher.")
        }),
    );
    all.extend(notes.doubtful_repeats());
    all.extend(notes.caveats());
    all.extend(notes.marks());
    all.extend(notes.left_out());
    all.extend(notes.lengths());
    let shown = |status: &Status| *status != Status::Valid && notes.scores().any(|score| score.status == *status);
    all.extend(Status::ALL.into_iter().filter(shown).map(|status| Note::new(status.label(), status.meaning())));
    all.sort_by_key(|note| !note.is_caution);
    all
}

/// For the owner, in the terminal: what the files would have to say for a better table.
pub fn advice(study: &Study) -> Vec<String> {
    let names = |slot: &Slot| few(slot.entry.runs.iter().map(|run| study.space.sources[*run].name.into()).collect(), 3);
    let repeats = study.slots().find(|slot| is_doubtful(slot)).map(|slot| {
        format!(
            "{} count as repeats, but lie more than 10% apart. If they differ, say how with `pattern` or [params]",
            names(slot)
        )
    });
    let lettered = study.slots().find(|slot| slot.entry.level(&study.space, LETTER) != Level::Missing);
    let letters = lettered.map(|slot| {
        format!(
            "only a letter tells {} from another setup. Say how they differ with `pattern` or [params]",
            names(slot)
        )
    });
    repeats.into_iter().chain(letters).collect()
}

fn is_doubtful(slot: &Slot) -> bool {
    slot.entry.runs.len() > 1 && slot.scores[0].valid().is_some_and(|it| it.high > DOUBTFUL_REPEATS * it.low)
}

impl Notes<'_> {
    fn scores(&self) -> impl Iterator<Item = &Score> {
        self.slots.iter().flat_map(|slot| &slot.scores)
    }

    fn is_uneven(&self, axis: Axis) -> bool {
        self.verdicts.iter().any(|verdicts| verdicts.uneven.contains(&axis))
    }

    /// The recorded values of a key, in rising order.
    fn values(&self, axis: Axis) -> Vec<String> {
        let levels: BTreeSet<Level> = self.runs.iter().map(|run| level_in(self.space.telling(*run), axis)).collect();
        let shown = |level: Level| match self.space.value(axis, level) {
            Some(value) => Some(self.words.value(axis, value)),
            None => self.space.has_default(axis).then(|| "default".into()),
        };
        levels.into_iter().filter_map(shown).collect()
    }

    /// What differs between the runs without being an axis.
    fn differences(&self) -> Vec<Note> {
        let (study, space) = (self.words.study, self.space);
        let axes = study.axes.all();
        let has = |axis: Axis| axes.contains(&axis);
        let mut varying = variations(space, space.all_telling(), &self.runs);
        // A model's name holds its quantization, and a machine's holds its parts.
        varying.retain(|Variation { axis, .. }| match *axis {
            BASE_MODEL | QUANTIZATION => !has(*axis) && !has(MODEL),
            MACHINE => !has(MACHINE) && !space.find(key::GPU.0.key).is_some_and(has),
            MODEL | SOURCE => false,
            _ => !has(*axis) && space.tier(*axis) != crate::analysis::apart::Tier::Part,
        });
        varying.sort_by_key(|it| (space.key(it.axis) != key::TOOL.0.key, space.preference(it.axis)));
        let (mut others, one_sided): (Vec<_>, Vec<_>) = varying.into_iter().partition(|it| it.is_difference);
        let mut take = |test: &dyn Fn(Axis) -> bool| -> Vec<Axis> {
            others.extract_if(.., |it| test(it.axis)).map(|it| it.axis).collect()
        };

        let mut notes = Vec::new();
        // The owner's own key, or a run's name, may well stand for a model or a machine.
        let is_named = study.axes.rivals.iter().any(|axis| {
            !study.axes.joined.contains(axis) && (*axis == RUN || space.group(*axis) == Some(Group::Custom))
        });
        for (axis, term, noun) in [(BASE_MODEL, "Models differ", "model"), (MACHINE, "Other machines", "machine")] {
            if !take(&|own| own == axis && self.is_uneven(axis) && !is_named).is_empty() {
                let text = format!(
                    "{} are set against each other, so the winner may owe it to its {noun}.",
                    few(self.values(axis), 3)
                );
                notes.push(Note::caution(term, text));
            }
        }
        let is_about_ttft = |it: &Measure| !matches!(it, Measure::Metric(metric) if metric.bare() != Metric::TTFT);
        let methods = take(&|axis| match space.key(axis) {
            key if key == key::TOOL.0.key => true,
            key if key == key::TTFT_CACHE.0.key && !study.measures.iter().any(is_about_ttft) => false,
            _ => space.role(axis) == Role::Test && self.is_uneven(axis),
        });
        if !methods.is_empty() {
            let text = format!("{}, so these figures are not like for like.", self.listed(&methods));
            notes.push(Note::caution("Methods differ", text));
        }
        let has_version = study.axes.rivals.iter().any(|axis| space.role(*axis) == Role::Version);
        let versions = take(&|axis| space.role(axis) == Role::Version && self.is_uneven(axis) && !has_version);
        if !versions.is_empty() {
            notes
                .push(Note::new("Versions differ", format!("{}. That may be part of a lead.", self.listed(&versions))));
        }
        let mut others = take(&|_| true);
        // Each phase has contexts of its own.
        let varies = |axis: &Axis| {
            let mut first = BTreeMap::new();
            self.slots
                .iter()
                .map(|slot| (slot.entry.at.phase, slot.entry.level(space, *axis)))
                .any(|(phase, level)| *first.entry((*axis != PHASE).then_some(phase)).or_insert(level) != level)
        };
        let tests: Vec<Axis> = [PHASE, CONTEXT, LOAD].into_iter().filter(|axis| !has(*axis) && varies(axis)).collect();
        others.splice(..0, tests);
        if !others.is_empty() {
            notes.push(Note::new("Also differs", self.listed(&others) + "."));
        }
        notes.extend(
            self.one_sided(one_sided.iter().map(|it| it.axis).filter(|axis| space.role(*axis) == Role::Setting)),
        );
        notes
    }

    /// `Version (b1, b2); n_batch (512, 2048)`
    fn listed(&self, axes: &[Axis]) -> String {
        const MOST_KEYS: usize = 8;
        let key = |axis: &Axis| {
            let values = match *axis <= LOAD {
                true => {
                    let levels: BTreeSet<Level> =
                        self.slots.iter().map(|it| it.entry.level(self.space, *axis)).collect();
                    levels.into_iter().map(|level| self.words.level(*axis, level)).collect()
                }
                false => self.values(*axis),
            };
            format!("{} ({})", self.words.axis(*axis), few(values, 3))
        };
        let mut keys: Vec<String> = axes.iter().take(MOST_KEYS).map(key).collect();
        let more = axes.len().saturating_sub(MOST_KEYS);
        keys.extend((more > 0).then(|| format!("and {}", human::counted(more, "more key"))));
        keys.join("; ")
    }

    /// Settings that only some cells record, with those cells.
    fn one_sided(&self, settings: impl Iterator<Item = Axis>) -> Option<Note> {
        const MOST: usize = 4;
        let mut by_cells = BTreeMap::<String, Vec<String>>::new();
        for setting in settings {
            let records = |slot: &&Slot| level_in(self.space.telling(slot.entry.run()), setting) != Level::Missing;
            // A test that failed early records little, and has no figure for the setting to bear on.
            let with_figures = self.slots.iter().copied().filter(|slot| slot.scores[0].estimate.is_some());
            let (with, without): (Vec<&Slot>, Vec<&Slot>) = with_figures.partition(records);
            if with.is_empty() || without.is_empty() {
                continue;
            }
            let levels = |slots: &[&Slot], axis| -> BTreeSet<Level> {
                slots.iter().map(|slot| slot.entry.level(self.space, axis)).collect()
            };
            let parting = self.words.study.axes.all().into_iter().filter(|axis| *axis != LETTER).find_map(|axis| {
                let own = levels(&with, axis);
                let phrases = own.iter().map(|level| self.words.phrase(axis, *level));
                own.is_disjoint(&levels(&without, axis)).then(|| few(phrases.collect(), 3))
            });
            let cells = parting.unwrap_or_else(|| format!("{} of {} figures", with.len(), with.len() + without.len()));
            by_cells.entry(cells).or_default().push(format!(
                "{} {}",
                self.words.axis(setting),
                self.values(setting).concat()
            ));
        }
        let groups = by_cells.into_iter().map(|(cells, settings)| format!("{} for {cells}", few(settings, MOST)));
        let text = Vec::from_iter(groups.take(MOST)).join("; ");
        (!text.is_empty()).then(|| Note::new("Recorded for some only", text + "."))
    }

    /// Runs that compete without saying what they ran, or on what.
    fn unknown_subjects(&self) -> Option<Note> {
        let rivals = self.slots.iter().filter(|slot| slot.scores.iter().any(|score| score.share.is_some()));
        let rivals: BTreeSet<usize> = rivals.map(|slot| slot.entry.run()).collect();
        let lacks = |run: usize, axis: Axis| self.space.setting(run, axis) == Level::Missing;
        let is_unknown = |(axis, _): &(Axis, &str)| rivals.iter().any(|run| lacks(*run, *axis));
        let unknown = Vec::from_iter([(BASE_MODEL, "model"), (MACHINE, "machine")].into_iter().filter(is_unknown));
        let count = rivals.iter().filter(|run| unknown.iter().any(|(axis, _)| lacks(**run, *axis))).count();
        let term = human::capitalized(&human::list(&Vec::from_iter(unknown.iter().map(|it| it.1)))) + " not recorded";
        let text = match count == rivals.len() {
            true => "these runs may not have had the same.".into(),
            false => format!("{} of the {} runs may have had another.", count, rivals.len()),
        };
        (count > 0).then(|| Note::caution(term, text))
    }

    fn mixes_means(&self) -> bool {
        let contests = self.verdicts.iter().flat_map(|it| &it.standings).flat_map(|standing| &standing.contests);
        contests
            .into_iter()
            .any(|entrants| entrants.iter().any(|it| it.estimate.is_mean != entrants[0].estimate.is_mean))
    }

    fn marks(&self) -> Vec<Note> {
        let (study, mut notes) = (self.words.study, Vec::new());
        if self.scores().any(|score| score.is_best) {
            let groups = study.axes.rows.iter().filter(|axis| !study.axes.rivals.contains(axis));
            let groups: Vec<String> = groups.map(|axis| self.words.axis(*axis)).collect();
            let line = match study.axes.is_along_rows {
                true => "row".into(),
                false if groups.is_empty() => "column".into(),
                false => format!("column with the same {}", human::list(&groups)),
            };
            let is_relative = study.base.is_empty() && study.measures != [Measure::Capacity];
            let change = if is_relative { " A percentage or a factor is the distance from the best." } else { "" };
            notes.push(Note::new("★", format!("the best of its {line}, or too close to it to tell apart.{change}")));
        }
        if self.scores().any(|score| score.estimate.is_some_and(|estimate| estimate.is_unsteady())) {
            notes.push(crate::render::sheet::notes::unsteady());
        }
        if !study.base.is_empty() {
            let base = study.base.iter().map(|(axis, level)| self.words.phrase(*axis, *level));
            notes.push(Note::new(
                "Base",
                format!("a percentage is the change from {}.", Vec::from_iter(base).join(" · ")),
            ));
        }
        if let Some(pick) = study.plan.pick.filter(|_| self.slots.iter().any(|slot| !slot.passed_over.is_empty())) {
            let which = if pick == Pick::Best { "best" } else { "newest" };
            notes.push(Note::new(
                "Picked",
                format!("where several setups fit a cell, the {which} stands and is named. Its run leads to the model's page, which has them all."),
            ));
        }
        if self.verdicts.iter().any(|verdicts| verdicts.has_paced && !verdicts.standings.is_empty()) {
            let text = "where a server keeps up, throughput only reflects the rate and marks no winner.";
            notes.push(Note::new("Arrival rates", text));
        }
        if study.measures != [Measure::Capacity] && self.slots.iter().any(|slot| slot.entry.falls_behind()) {
            notes.push(Note::new(
                "Fell behind",
                "the server completed under 80% of the requests a second that arrived.",
            ));
        }
        let has = |phase: Phase| self.slots.iter().any(|slot| slot.entry.at.phase == phase);
        notes.extend((has(Phase::EndToEnd) && has(Phase::Decode)).then(crate::render::sheet::notes::end_to_end));
        notes
    }

    /// No run drops out in silence.
    fn left_out(&self) -> impl Iterator<Item = Note> + use<> {
        let earlier: BTreeSet<&usize> = self.slots.iter().flat_map(|slot| &slot.entry.earlier).collect();
        let earlier = (!earlier.is_empty()).then(|| {
            let runs = human::counted(earlier.len(), "earlier run");
            Note::new("Newest", format!("a setup that was measured again shows its newest figure. The list of runs and History also have {runs}."))
        });
        let prefill = Some(self.words.study.prefill_only).filter(|runs| *runs > 0);
        let prefill = prefill.map(|runs| format!("{} that measured only prefill.", human::counted(runs, "run")));
        earlier.into_iter().chain(prefill.map(|text| Note::new("Not shown", text)))
    }

    fn doubtful_repeats(&self) -> Option<Note> {
        let (slot, study) = (self.slots.iter().find(|slot| is_doubtful(slot))?, self.words.study);
        let estimate = slot.scores[0].valid()?;
        let [low, high] = [estimate.low, estimate.high].map(|value| figure(study.measures[0], value, false));
        let row = self.words.name(&study.axes.rows, &slot.entry.place(self.space, &study.axes.rows));
        Some(Note::caution("Repeats disagree", format!("those of {row} range from {low} to {high}.")))
    }

    /// The runs' own caveats, with whom each is about.
    fn caveats(&self) -> Vec<Note> {
        const MOST: usize = 3;
        let mut slots_with = BTreeMap::<&Text, Vec<&Slot>>::new();
        for slot in &self.slots {
            let caveats = slot.entry.runs.iter().flat_map(|run| &self.space.sources[*run].run.caveats);
            BTreeSet::from_iter(caveats)
                .into_iter()
                .for_each(|caveat| slots_with.entry(caveat).or_default().push(slot));
        }
        let axes = &self.words.study.axes;
        let setup = Vec::from_iter([&axes.rows[..], &axes.columns].concat().into_iter().filter(|axis| *axis > LOAD));
        let note = |(caveat, slots): (&&Text, &Vec<&Slot>)| {
            let names = slots.iter().map(|slot| self.words.name(&setup, &slot.entry.place(self.space, &setup)));
            let whom = match slots.len() == self.slots.len() {
                true => "All runs".into(),
                false if setup.is_empty() => "Some runs".into(),
                false => few(Vec::from_iter(names.collect::<BTreeSet<_>>()), 1),
            };
            Note::caution(whom, sentence(caveat))
        };
        let more = slots_with.len().saturating_sub(MOST);
        let more = (more > 0).then(|| format!("{} on the runs' pages.", human::counted(more, "more caveat")));
        slots_with.iter().take(MOST).map(note).chain(more.map(|text| Note::caution("Also", text))).collect()
    }

    fn lengths(&self) -> Option<Note> {
        let mut rows = BTreeMap::<Tokens, BTreeSet<Tokens>>::new();
        for (row, length) in self.slots.iter().filter_map(|slot| slot.entry.at.context.zip(slot.entry.length)) {
            rows.entry(row).or_default().insert(length);
        }
        rows.retain(|row, lengths| lengths.iter().any(|length| length != row));
        let real = |(row, lengths): (&Tokens, &BTreeSet<Tokens>)| {
            let (least, most) = (human::count(lengths.first()?.0), human::count(lengths.last()?.0));
            let range = if least == most { least } else { format!("{least} to {most}") };
            Some(format!("{} stands for {range} tokens", self.words.level(CONTEXT, Level::Context(*row))))
        };
        (!rows.is_empty()).then(|| Note::new("Contexts", few(rows.iter().filter_map(real).collect(), 4) + "."))
    }
}

/// What every cell has in common, as names and values.
pub fn common(words: &Wording) -> Vec<(String, String)> {
    let (study, space) = (words.study, words.space());
    let mut shared = crate::analysis::apart::common(study.slots().map(|slot| space.telling(slot.entry.run())));
    let has_base_model = shared.iter().any(|(axis, _)| *axis == BASE_MODEL);
    let gpu = space.find(key::GPU.0.key).filter(|gpu| shared.iter().any(|(axis, _)| axis == gpu));
    shared.retain(|(axis, _)| match *axis {
        SOURCE => false,
        MODEL => !has_base_model,
        MACHINE => gpu.is_none(),
        _ => !study.axes.all().contains(axis),
    });
    shared.sort_by_key(|(axis, _)| space.preference(*axis));
    let shown = |(axis, rank): (Axis, u32)| Some((axis, words.value(axis, space.value(axis, Level::Value(rank))?)));
    let test = |axis: Axis| match Vec::from_iter(study.levels(axis))[..] {
        [Level::Missing | Level::Load(Load::Unstated)] => None,
        [level] if !study.axes.all().contains(&axis) => Some((axis, words.level(axis, level))),
        _ => None,
    };
    let all = shared.into_iter().filter_map(shown).chain([PHASE, CONTEXT, LOAD].into_iter().filter_map(test));
    all.map(|(axis, value)| (words.axis(axis), value)).collect()
}
