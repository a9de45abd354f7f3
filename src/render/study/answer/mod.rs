//! The sentences that say what won. They count wins, and name at most two setups each.

mod brief;

pub use brief::Brief;

use super::rows::Rows;
use super::wording::{Wording, figure, percent};
use crate::analysis::apart::{Level, shortened};
use crate::analysis::study::{Entrant, Measure, Rank, Standing, Table, Verdicts};
use crate::model::{Better, Metric, Phase, Status, human};

/// In characters.
const LONGEST: usize = 220;
/// Leaves room for the rest of a first sentence, whatever a model is called.
const LONGEST_NAME: usize = 100;
/// A row in which the leader is further behind than this is an exception to the answer.
const FAR_BEHIND: f64 = 0.1;

/// Text, of which the winners' names are bold.
#[derive(Default, Clone)]
pub struct Answer(pub Vec<(String, bool)>);

impl Answer {
    pub fn of(words: &Wording, table: &Table, verdicts: &Verdicts) -> Self {
        let mut answer = Self::default();
        let tellers = verdicts.standings.iter().map(|standing| Teller::of(words, table, standing));
        // Every winner comes before any reservation, as far as there is room.
        let mut told = Vec::<(Teller, Self)>::new();
        for teller in tellers {
            let room = LONGEST.saturating_sub(told.iter().map(|(_, text)| text.length() + 1).sum());
            let wins_again = told.last().is_some_and(|(last, _)| last.has_winner_of(&teller));
            let mut openings = teller.openings(wins_again).into_iter();
            let Some(opening) = openings.find(|text| text.length() <= room) else { break };
            told.push((teller, opening));
        }
        let mut length: usize = told.iter().map(|(_, text)| text.length() + 1).sum::<usize>().saturating_sub(1);
        for (teller, opening) in told {
            answer.0.extend((!answer.0.is_empty()).then(|| (" ".into(), false)));
            answer.0.extend(opening.0);
            for choices in teller.reservations() {
                if let Some(sentence) = choices.iter().find(|it| length + 1 + it.chars().count() <= LONGEST) {
                    length += 1 + sentence.chars().count();
                    answer = answer.and(format!(" {sentence}"));
                }
            }
        }
        if answer.0.is_empty() {
            answer = answer.and(match words.study.measures[0].better() {
                _ if verdicts.has_paced => {
                    "No winner: at an arrival rate that a server keeps up with, throughput only reflects the rate. \
                     Latency tells the setups apart."
                }
                Better::Neither => "No winner: for this figure, more is neither better nor worse.",
                _ => "No winner: no two setups have a valid figure for the same test.",
            });
        }
        let behind = table.slots.values().filter(|slot| slot.entry.falls_behind()).count();
        let longer =
            answer.clone().and(format!(" In {} the server fell behind its rate.", human::counted(behind, "cell")));
        if verdicts.has_paced && behind > 0 && longer.length() <= LONGEST { longer } else { answer }
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|(text, _)| text.as_str()).collect()
    }

    fn length(&self) -> usize {
        self.0.iter().map(|(text, _)| text.chars().count()).sum()
    }

    fn and(mut self, text: impl Into<String>) -> Self {
        self.0.push((text.into(), false));
        self
    }

    /// `a and b`, `a, b and 3 more`
    fn and_names(mut self, names: &[String], all: usize) -> Self {
        for (index, name) in names.iter().enumerate() {
            self = self.and(if index == 0 {
                ""
            } else if all == 2 {
                " and "
            } else {
                ", "
            });
            self.0.push((name.clone(), true));
        }
        if all > names.len() { self.and(format!(" and {} more", all - names.len())) } else { self }
    }
}

/// Words one standing.
struct Teller<'t> {
    words: &'t Wording<'t, 't>,
    table: &'t Table<'t>,
    standing: &'t Standing,
    measure: Measure,
    leaders: &'t [Rank],
    rows: Rows<'t>,
}

impl<'t> Teller<'t> {
    fn of(words: &'t Wording<'t, 't>, table: &'t Table<'t>, standing: &'t Standing) -> Self {
        let leaders = &standing.ranks[..standing.ranks.iter().take_while(|rank| rank.leads).count()];
        let (measure, rows) = (words.study.measures[standing.measure], Rows::of(words, table, standing));
        Self { words, table, standing, measure, leaders, rows }
    }

    fn name(&self, place: &[Level]) -> String {
        shortened(&self.words.name(&self.words.study.axes.rivals, place), LONGEST_NAME)
    }

    /// `n_ubatch 512 and 1024` names its key once.
    fn names(&self, most: usize) -> Vec<String> {
        let name = |(index, rank): (usize, &Rank)| match (&self.words.study.axes.rivals[..], &rank.place[..]) {
            ([axis], [level]) if index > 0 && self.name(&rank.place).starts_with(&self.words.axis(*axis)) => {
                self.words.level(*axis, *level)
            }
            _ => self.name(&rank.place),
        };
        self.leaders.iter().take(most).enumerate().map(name).collect()
    }

    fn has_winner_of(&self, other: &Self) -> bool {
        matches!((self.leaders, other.leaders), ([own], [other]) if own.place == other.place)
    }

    /// Whether all of them lead, and none is ever beaten.
    fn is_undecided(&self) -> bool {
        self.standing.ranks.iter().all(|rank| rank.leads && rank.wins == rank.entered)
    }

    /// The first sentence, and shorter ones for where it does not fit.
    fn openings(&self, wins_again: bool) -> Vec<Answer> {
        let (superlative, subject) = prize(self.measure, self.standing.phase);
        let (count, wins) = (self.leaders.len(), self.rows.count(self.leaders[0].wins));
        let verb = match (self.measure, self.standing.phase) {
            (Measure::Metric(Metric::TOTAL), Phase::Decode) => "decodes fastest".into(),
            (Measure::Metric(Metric::TOTAL), Phase::Prefill) => "prefills fastest".into(),
            (Measure::Metric(Metric::TOTAL), Phase::EndToEnd) => "is fastest end to end".into(),
            _ => format!("has the {superlative} {subject}"),
        };
        let opening = |(most, is_full): (usize, bool)| {
            let start = match (self.is_undecided(), count) {
                (true, _) => Answer::default().and(format!("No clear winner in {subject}: ")),
                (false, 1) if wins_again => Answer::default().and("It also"),
                _ => Answer::default(),
            };
            let start = if wins_again { start } else { start.and_names(&self.names(most), count) };
            let claim = match (self.is_undecided(), count) {
                (true, _) => " tie".into(),
                (false, 1) if wins_again => format!(" {}", verb.replacen("is fastest", "leads", 1)),
                (false, 1) => format!(" {verb}"),
                (false, _) => format!(" tie for the {superlative} {subject}"),
            };
            let evidence = match &self.standing.contests[..] {
                [only] if is_full => format!("{}{}{}", self.best_figure(only), self.lead(only), self.rows.only()),
                [only] => self.best_figure(only),
                _ if count > 1 && !self.is_undecided() => format!(": each is best {wins}"),
                _ => format!(" {wins}"),
            };
            start.and(format!("{claim}{evidence}."))
        };
        [(2, true), (2, false), (1, false)].map(opening).into()
    }

    /// ` at 60.0 tok/s`
    fn best_figure(&self, entrants: &[Entrant]) -> String {
        let stars: Vec<String> = entrants.iter().filter(|it| it.is_best).map(|it| self.figure(it)).collect();
        let bound = match self.measure.better() {
            _ if stars.first() == stars.last() => "",
            Better::Lower => "as little as ",
            _ => "up to ",
        };
        let lead_in = if self.measure == Measure::Capacity { "," } else { " at" };
        format!("{lead_in} {bound}{}", self.figure(&entrants[0]))
    }

    fn figure(&self, entrant: &Entrant) -> String {
        let is_rate = self.table.slots[&entrant.slot].entry.capacity.is_some_and(|reach| reach.is_rate);
        match self.measure {
            Measure::Metric(metric) => metric.show_with_unit(entrant.estimate.value).to_string(),
            Measure::Capacity => figure(self.measure, entrant.estimate.value, is_rate),
        }
    }

    /// `, 20% ahead of a`: the best figure against the best that has no star.
    fn lead(&self, entrants: &[Entrant]) -> String {
        let Some(next) = entrants.iter().find(|entrant| !entrant.is_best) else { return String::new() };
        match self.leaders.len() {
            1 => format!(", {} {}", self.ahead(next), self.name(&next.place)),
            _ => format!("; the next is {} behind", percent(self.behind(next))),
        }
    }

    /// How the best stands to this one.
    fn ahead(&self, entrant: &Entrant) -> String {
        match (self.measure.better(), entrant.share) {
            (Better::Lower, share) => format!("{} below", percent(1.0 - share)),
            (_, 0.0) => "ahead of".into(),
            (_, share @ ..=0.5) => format!("{} times that of", human::tenths(share.recip())),
            (_, share) => format!("{} ahead of", percent(share.recip() - 1.0)),
        }
    }

    /// As a share of the best figure, like the distance in its cell.
    fn behind(&self, entrant: &Entrant) -> f64 {
        if self.measure.better() == Better::Lower { entrant.share.recip() - 1.0 } else { 1.0 - entrant.share }
    }

    /// What follows the opening, the weightiest first. Each has its wordings, the fullest first.
    fn reservations(&self) -> [Vec<String>; 4] {
        let weak_spot = self.weak_spot();
        let other = if weak_spot.is_empty() { self.runner_up().or_else(|| self.widest_lead()) } else { None };
        let outrun = (self.standing.outrun > 0).then(|| match self.standing.contests.len() {
            1 => "A setup that differs in more than this is faster.".into(),
            _ => format!("A setup that differs in more than this is faster {}.", self.rows.count(self.standing.outrun)),
        });
        [weak_spot, Vec::from_iter(outrun), Vec::from_iter(self.failures()), Vec::from_iter(self.outscored().or(other))]
    }

    fn is_leader(&self, place: &[Level]) -> bool {
        self.leaders.iter().any(|leader| leader.place == place)
    }

    /// Where a leader falls furthest behind, and behind whom.
    fn weak_spot(&self) -> Vec<String> {
        let contests = self.standing.contests.iter().enumerate();
        let beaten = contests.flat_map(|(row, entrants)| entrants.iter().map(move |entrant| (row, entrant)));
        let leaders: std::collections::BTreeSet<_> = self.leaders.iter().map(|leader| &leader.place).collect();
        let beaten = Vec::from_iter(beaten.filter(|(_, entrant)| !entrant.is_best && leaders.contains(&entrant.place)));
        let Some((row, worst)) = beaten.iter().min_by(|a, b| a.1.share.total_cmp(&b.1.share)) else {
            return Vec::new();
        };
        let far = beaten.iter().filter(|(_, it)| it.place == worst.place && self.behind(it) > FAR_BEHIND);
        let far: Vec<usize> = far.map(|(row, _)| *row).collect();
        let who = if self.leaders.len() == 1 { "it".into() } else { self.name(&worst.place) };
        let comma = if self.leaders.len() == 1 { "" } else { "," };
        let gap =
            format!("{} behind {}", percent(self.behind(worst)), self.name(&self.standing.contests[*row][0].place));
        let shared = (far.len() > 1).then(|| self.rows.shared_by(&far)).flatten();
        let sentences = [
            shared.map(|rows| format!("{}{comma} {who} falls up to {gap}.", human::capitalized(&rows))),
            (beaten.len() == 1)
                .then(|| format!("{}{comma} {who} falls {gap}.", human::capitalized(&self.rows.one(*row)))),
            Some(format!("At worst, {}, {who} falls {gap}.", self.rows.one(*row))),
            Some(format!("At worst {who} falls {gap}.")),
            (self.leaders.len() == 1).then(|| format!("At worst it falls {} behind.", percent(self.behind(worst)))),
        ];
        sentences.into_iter().flatten().collect()
    }

    /// A test that a winner failed is no contest that it lost, which flatters it.
    fn failures(&self) -> Option<String> {
        let (space, rivals) = (self.words.space(), &self.words.study.axes.rivals);
        let failed = self.table.slots_of(self.standing.phase).filter(|slot| {
            ![Status::Valid, Status::NotRun].contains(&slot.scores[self.standing.measure].status)
                && self.is_leader(&slot.entry.place(space, rivals))
        });
        let absent = self.standing.contests.len() - self.leaders[0].entered;
        match (failed.count(), self.leaders.len()) {
            // Otherwise the count reads as if it had lost them.
            (0, 1) if absent > 0 => Some(format!("It was not measured in {absent} of them.")),
            (0, _) => None,
            (failed, 1) => Some(format!("It has no valid figure in {}.", human::counted(failed, "test"))),
            (failed, _) => Some(format!("They have no valid figure in {}.", human::counted(failed, "test"))),
        }
    }

    /// One that has as many wins as the leaders, and lost by the mean.
    fn outscored(&self) -> Option<String> {
        let next = self.standing.ranks.get(self.leaders.len()).filter(|next| next.wins == self.leaders[0].wins)?;
        Some(format!("{} is best as often, but behind on average.", self.name(&next.place)))
    }

    /// One that shares most of the leader's wins.
    fn runner_up(&self) -> Option<String> {
        let ([leader], next) = (self.leaders, self.standing.ranks.get(1)?) else { return None };
        (self.standing.contests.len() > 1 && 3 * next.wins >= 2 * leader.wins)
            .then(|| format!("{} ties with it {}.", self.name(&next.place), self.rows.count(self.ties(leader, next))))
            .filter(|_| self.ties(leader, next) > 0)
    }

    fn ties(&self, one: &Rank, other: &Rank) -> usize {
        let has_star =
            |entrants: &[Entrant], rank: &Rank| entrants.iter().any(|it| it.is_best && it.place == rank.place);
        self.standing.contests.iter().filter(|entrants| has_star(entrants, one) && has_star(entrants, other)).count()
    }

    fn widest_lead(&self) -> Option<String> {
        let won = self.standing.contests.iter().filter(|it| !it[1].is_best && self.is_leader(&it[0].place));
        let by_share = |a: &&Entrant, b: &&Entrant| a.share.total_cmp(&b.share);
        let rival = &won.map(|entrants| &entrants[1]).min_by(by_share)?.place;
        // That rival may be further behind where it is not second.
        let led = self.standing.contests.iter().filter(|it| self.is_leader(&it[0].place));
        let next = led.flatten().filter(|entrant| entrant.place == *rival).min_by(by_share)?;
        let lead = match (self.measure.better(), next.share) {
            (Better::Lower, share) => percent(1.0 - share),
            (_, share @ ..=0.5) => format!("{} times", human::tenths(share.recip())),
            (_, share) => percent(share.recip() - 1.0),
        };
        (self.leaders.len() == 1 && self.standing.contests.len() > 1 && next.share > 0.0)
            .then(|| format!("It leads {} by up to {lead}.", self.name(&next.place)))
    }
}

/// What there is to win: `fastest` and `prefill`.
fn prize(measure: Measure, phase: Phase) -> (&'static str, String) {
    let of_phase = |words: &str| if phase == Phase::Prefill { format!("{words} in prefill") } else { words.into() };
    match (measure, phase) {
        (Measure::Metric(Metric::TOTAL), Phase::Prefill) => ("fastest", "prefill".into()),
        (Measure::Metric(Metric::TOTAL), Phase::Decode) => ("fastest", "decode".into()),
        (Measure::Metric(Metric::TOTAL), Phase::EndToEnd) => ("highest", "end-to-end speed".into()),
        (Measure::Capacity, _) => ("highest", "capacity".into()),
        (Measure::Metric(metric), _) => {
            let noun = if metric.is_bare() {
                metric.noun().to_owned()
            } else {
                format!("{} {}", metric.statistic.key(), metric.noun())
            };
            (if metric.better() == Better::Lower { "lowest" } else { "highest" }, of_phase(&noun))
        }
    }
}
