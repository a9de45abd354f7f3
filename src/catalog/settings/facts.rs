//! What a person states about a result, in settings or through a pattern.

use super::value::Scalar;
use crate::model::key::{self, Kind, Known};
use crate::model::{Date, Load, Param, RequestRate, Run, Setup, Tokens};

#[derive(Debug, Clone, Default)]
pub struct Facts {
    pub setup: Setup,
    pub date: Option<Date>,
    /// These two only fill in measurements that do not record their own.
    context: Option<Tokens>,
    load: Option<Load>,
}

impl Facts {
    /// Whether a result always tells this itself, so that nobody can state it.
    pub fn is_fixed(key: &str) -> bool {
        matches!(key, "run" | "phase")
    }

    /// Sets a parameter, or cancels it if the value is blank. The error completes "must be".
    pub fn state(&mut self, name: &str, value: &str) -> Result<(), &'static str> {
        let key = key::of_name(name);
        let number = |kind: Kind| kind.parse(value).and_then(|value| value.number()).ok_or(kind.expected());
        match key.as_str() {
            key if Self::is_fixed(key) => return Err("given another name, since every result has its own"),
            key if value.trim().is_empty() => self.cancel(key),
            "date" => self.date = Some(date(value).ok_or(Date::EXPECTED)?),
            "context" => self.context = Some(Tokens(number(Kind::Tokens)? as u64)),
            "concurrency" => self.load = Some(Load::AtOnce(number(Kind::Count)? as u32)),
            "rate" if value == "inf" => self.load = None,
            "rate" => self.load = RequestRate::new(number(Kind::Number)?).map(Load::Rate),
            key => match key::known(key) {
                Some(known) => self.state_known(known, value)?,
                None => self.setup.insert(Param::stated(name, value)?),
            },
        }
        Ok(())
    }

    fn state_known(&mut self, known: &'static Known, text: &str) -> Result<(), &'static str> {
        let is_quantity = matches!(known.kind, Kind::Count | Kind::Gigabytes | Kind::Price);
        let value = match f64::parse(text).filter(|_| is_quantity) {
            // Zero is how people write "none", as for the GPUs of a machine without one.
            Some(0.0) => None,
            Some(number) => Some(known.kind.of_number(number).ok_or(known.kind.expected())?),
            None if is_quantity && known.kind != Kind::Count => return Err(f64::EXPECTED),
            None => Some(known.kind.parse(text).ok_or(known.kind.expected())?),
        };
        match value {
            Some(value) => self.setup.insert(Param::of_known(known, value)),
            None => self.cancel(known.key),
        }
        Ok(())
    }

    fn cancel(&mut self, key: &str) {
        match key {
            "date" => self.date = None,
            "context" => self.context = None,
            "concurrency" | "rate" => self.load = None,
            _ => self.setup.retain(|param| param.key() != key),
        }
    }

    pub fn overlay(&mut self, stronger: &Self) {
        self.setup.overlay(&stronger.setup);
        self.date = stronger.date.or(self.date);
        self.context = stronger.context.or(self.context);
        self.load = stronger.load.or(self.load);
    }

    pub fn apply_to(&self, run: &mut Run) {
        run.setup.overlay(&self.setup);
        run.date = self.date.or(run.date);
        for measurement in &mut run.measurements {
            measurement.date = measurement.date.filter(|_| self.date.is_none());
            measurement.context = measurement.context.or(self.context);
            if measurement.load == Load::Unstated {
                measurement.load = self.load.unwrap_or(Load::Unstated);
            }
        }
    }
}

/// File names also have `20260210`.
fn date(text: &str) -> Option<Date> {
    Date::parse(text).or_else(|| Date::parse(&format!("{text}-000000")))
}
