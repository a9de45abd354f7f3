//! An answer in parts, for a card. Only a clear winner has one.

use super::{Answer, LONGEST, Teller, prize};
use crate::analysis::lineup::Test;
use crate::analysis::study::{Entrant, Entry, Study};
use crate::render::study::wording::Wording;

/// A smaller lead makes no headline, and nor does one within the winner's own deviation.
const CLEAR_LEAD: f64 = 0.05;

pub struct Brief {
    /// `Backend, for decode`
    pub topic: String,
    /// `vulkan`, or `a and b`.
    pub winner: String,
    pub detail: String,
    /// How many share the lead.
    pub winners: usize,
    /// Of each contest.
    pub tests: Vec<Test>,
}

impl Brief {
    /// One for each phase, from the first tab that has it. None if in any of them the best value depends on the row.
    pub fn all(study: &Study) -> Vec<Self> {
        let (words, mut phases) = (Wording::of(study), Vec::new());
        let mut briefs = Vec::new();
        for (table, verdicts) in &study.tables {
            for standing in &verdicts.standings {
                if !phases.contains(&standing.phase) {
                    phases.push(standing.phase);
                    let teller = Teller::of(&words, table, standing);
                    if teller.depends_on_row() {
                        return Vec::new();
                    }
                    briefs.extend(teller.is_clear().then(|| teller.brief()));
                }
            }
        }
        briefs
    }
}

impl Teller<'_> {
    /// Whether every rival is under half the best in a fifth of the rows, as when two settings must match. A count of
    /// wins would then recommend a value that can ruin the speed.
    fn depends_on_row(&self) -> bool {
        let mut routs = std::collections::BTreeMap::<_, usize>::new();
        let routed = self.standing.contests.iter().flatten().filter(|entrant| entrant.share < 0.5);
        routed.for_each(|entrant| *routs.entry(&entrant.place).or_default() += 1);
        routs.values().filter(|rows| 5 * **rows >= self.standing.contests.len()).count() == self.standing.ranks.len()
    }

    /// Whether in a third of the contests, and more than one of several, the best has a clear lead over some rival.
    fn is_clear(&self) -> bool {
        let contests = &self.standing.contests;
        let has_loser = |entrants: &&Vec<Entrant>| {
            let best = entrants[0].estimate;
            let least_lead = (best.noise.unwrap_or(0.0) / best.value).max(CLEAR_LEAD);
            entrants.iter().any(|it| !it.is_best && it.share < 1.0 - least_lead)
        };
        contests.iter().filter(has_loser).count() >= contests.len().div_ceil(3).max(2).min(contests.len())
    }

    /// Whether some of the leader's stars are on figures below the best.
    fn leans_on_ties(&self) -> bool {
        self.standing.contests.iter().flatten().any(|it| it.is_best && it.share < 1.0 && self.is_leader(&it.place))
    }

    fn brief(&self) -> Brief {
        let (contests, count) = (&self.standing.contests, self.leaders.len());
        let wins = self.rows.count(self.leaders[0].wins);
        let or_tied = if self.leans_on_ties() { " or tied" } else { "" };
        let first = match &contests[..] {
            [only] => format!("Best{}{}.", self.best_figure(only), self.lead(only)),
            _ if count > 1 => format!("Each is best{or_tied} {wins}."),
            _ => format!("Best{or_tied} {wins}."),
        };
        let second = self.reservations().into_iter().flatten().find(|it| first.len() + it.len() < LONGEST);
        let test = |entry: &Entry| Test::of(entry.at, &self.words.space().sources[entry.run()].run.setup);
        let rivals = self.words.axes(&self.words.study.axes.rivals);
        Brief {
            topic: format!("{rivals}, for {}", prize(self.measure, self.standing.phase).1),
            winner: Answer::default().and_names(&self.names(2), count).text(),
            detail: Vec::from_iter([first].into_iter().chain(second)).join(" "),
            winners: count,
            tests: contests.iter().map(|entrants| test(&self.table.slots[&entrants[0].slot].entry)).collect(),
        }
    }
}
