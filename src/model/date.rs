//! When a run was measured. The only place that knows chrono.

use std::fmt;

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Offset, Timelike, Utc};

/// A moment to the second. It reads as on the clock that the file used, and sorts by when it really was.
/// A time without a zone counts as UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(DateTime<FixedOffset>);

impl Date {
    /// Reads ISO 8601 with or without a time or zone, and vLLM's `20260210-101911`.
    pub fn parse(text: &str) -> Option<Self> {
        const WITH_TIME: [&str; 5] =
            ["%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%Y%m%d-%H%M%S", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M"];
        let text = text.trim();
        let (clock, fraction_and_zone) = WITH_TIME
            .iter()
            .find_map(|layout| NaiveDateTime::parse_and_remainder(text, layout).ok())
            .or_else(|| Some((NaiveDate::parse_from_str(text, "%Y-%m-%d").ok()?.into(), "")))?;
        let zone = fraction_and_zone.find(['+', '-']).and_then(|sign| fraction_and_zone[sign..].parse().ok());
        Self::within_range(clock.and_local_timezone(zone.unwrap_or(Utc.fix())).single()?)
    }

    /// As the names of files have it: `2026-02-10`, `20260210_101911`, or a Unix time.
    pub fn of_name(text: &str) -> Option<Self> {
        let digits: String = text.chars().filter(char::is_ascii_digit).collect();
        if digits.starts_with('1') && digits.len() == text.len() {
            return Self::from_unix_seconds(digits.get(..10)?.parse().ok()?);
        }
        let digits = format!("{digits:0<14}");
        Self::parse(&format!("{}-{}", &digits[..8], &digits[8..14])).filter(|_| digits.starts_with("20"))
    }

    pub fn from_unix_seconds(seconds: f64) -> Option<Self> {
        let moment = DateTime::from_timestamp(seconds as i64, 0).filter(|_| seconds >= 1.0)?;
        Self::within_range(moment.fixed_offset())
    }

    /// In UTC.
    pub fn now() -> Self {
        let now = Utc::now().fixed_offset();
        Self(now.with_nanosecond(0).unwrap_or(now))
    }

    fn within_range(moment: DateTime<FixedOffset>) -> Option<Self> {
        (1970..=9999).contains(&moment.year()).then_some(Self(moment))
    }

    pub fn seconds_since(self, earlier: Self) -> i64 {
        (self.0 - earlier.0).num_seconds()
    }

    /// Whole periods of 24 hours.
    pub fn days_since(self, earlier: Self) -> i64 {
        (self.0 - earlier.0).num_days()
    }

    /// `2026-02-10`
    pub fn day(self) -> String {
        self.0.date_naive().to_string()
    }

    /// `2026-02-10T10:19:11Z`, for formats that insist on a zone.
    pub fn rfc3339(self) -> String {
        let utc = self.0.naive_utc();
        format!("{}T{}Z", utc.date(), utc.time())
    }
}

/// The form that [`Date::parse`] reads back unchanged.
impl fmt::Display for Date {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (day, zone) = (self.0.date_naive(), self.0.offset());
        match (self.0.time(), zone.local_minus_utc()) {
            (NaiveTime::MIN, 0) => write!(out, "{day}"),
            (time, 0) => write!(out, "{day}T{time}"),
            (time, _) => write!(out, "{day}T{time}{zone}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_spellings_that_tools_write() {
        for text in
            ["2026-02-10T10:19:11.123456", "2026-02-10T10:19:11+00:00", "2026-02-10 10:19:11Z", "20260210-101911"]
        {
            assert_eq!(Date::parse(text).unwrap().to_string(), "2026-02-10T10:19:11");
        }
        assert_eq!(Date::parse("2026-02-10").unwrap().to_string(), "2026-02-10");
        assert_eq!(Date::parse("01/02/2026"), None);
    }

    #[test]
    fn a_zone_counts_in_ordering_and_is_kept() {
        let [tokyo, seattle] =
            ["2026-03-02T08:00:00.5+0900", "2026-03-01 20:00 -08:00"].map(|text| Date::parse(text).unwrap());
        assert!(tokyo < seattle);
        assert_eq!([tokyo.day(), seattle.day()], ["2026-03-02", "2026-03-01"]);
        assert_eq!(tokyo.to_string(), "2026-03-02T08:00:00+09:00");
        assert_eq!(seattle.rfc3339(), "2026-03-02T04:00:00Z");
    }
}
