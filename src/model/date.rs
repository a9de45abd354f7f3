//! When a run was measured. The only place that knows chrono.

use std::fmt;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, Timelike, Utc};

/// A moment to the second, on the clock that the file used. Most tools record no zone, so none is kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(NaiveDateTime);

impl Date {
    /// Reads ISO 8601 with or without a time or zone, and vLLM's `20260210-101911`.
    pub fn parse(text: &str) -> Option<Self> {
        const WITH_TIME: [&str; 5] =
            ["%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%Y%m%d-%H%M%S", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M"];
        let text = text.trim();
        let moment = WITH_TIME
            .iter()
            .find_map(|layout| NaiveDateTime::parse_and_remainder(text, layout).ok())
            .map(|(moment, _fraction_and_zone)| moment)
            .or_else(|| Some(NaiveDate::parse_from_str(text, "%Y-%m-%d").ok()?.into()))?;
        Self::within_range(moment)
    }

    pub fn from_unix_seconds(seconds: f64) -> Option<Self> {
        let moment = DateTime::from_timestamp(seconds as i64, 0).filter(|_| seconds >= 1.0)?;
        Self::within_range(moment.naive_utc())
    }

    /// In UTC.
    pub fn now() -> Self {
        let now = Utc::now().naive_utc();
        Self(now.with_nanosecond(0).unwrap_or(now))
    }

    fn within_range(moment: NaiveDateTime) -> Option<Self> {
        (1970..=9999).contains(&moment.year()).then_some(Self(moment))
    }

    /// `2026-02-10`
    pub fn day(self) -> String {
        self.0.date().to_string()
    }

    /// `2026-02-10T10:19:11Z`, for formats that insist on a zone.
    pub fn rfc3339(self) -> String {
        format!("{}T{}Z", self.0.date(), self.0.time())
    }
}

/// The form that [`Date::parse`] reads back unchanged.
impl fmt::Display for Date {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.time() {
            NaiveTime::MIN => write!(out, "{}", self.0.date()),
            time => write!(out, "{}T{time}", self.0.date()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_spellings_that_tools_write() {
        for text in
            ["2026-02-10T10:19:11.123456", "2026-02-10T10:19:11+02:00", "2026-02-10 10:19:11Z", "20260210-101911"]
        {
            assert_eq!(Date::parse(text).unwrap().to_string(), "2026-02-10T10:19:11");
        }
        assert_eq!(Date::parse("2026-02-10").unwrap().to_string(), "2026-02-10");
        assert_eq!(Date::parse("01/02/2026"), None);
    }
}
