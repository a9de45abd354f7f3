//! What a study asks for, as `[[study]]`, the flags of `speedmatrix study` and a marker all state it.

use std::collections::BTreeMap;
use std::fmt;

use clap::ValueEnum;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct Plan {
    pub name: String,
    pub rows: ValueList,
    #[serde(default)]
    pub columns: ValueList,
    #[serde(default)]
    pub tabs: ValueList,
    #[serde(default, rename = "where")]
    pub only: BTreeMap<String, ValueList>,
    #[serde(default)]
    pub metric: ValueList,
    #[serde(default)]
    pub base: BTreeMap<String, ValueList>,
    pub pick: Option<Pick>,
    /// Parameters to show beside the figures.
    #[serde(default)]
    pub show: ValueList,
    pub chart: Option<ChartKind>,
    /// The parameter along the foot of a scatter chart.
    pub against: Option<String>,
    /// The only tab to show, which a flag or a marker may name.
    #[serde(skip)]
    pub tab: Option<String>,
    #[serde(default)]
    pub capacity: CapacityPlan,
    /// Markdown.
    pub notes: Option<String>,
}

impl Plan {
    /// Sets a key as a flag or a marker writes it: `a,b` for a list, and `key=a,b` or `key=a,other=b` for a table.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        let items = || text.split(',').map(str::trim).filter(|item| !item.is_empty());
        let words = || ValueList(items().map(String::from).collect());
        let pairs = || {
            let mut pairs = Vec::<(String, ValueList)>::new();
            for item in items() {
                match (item.split_once('='), pairs.last_mut()) {
                    (Some((key, value)), _) => pairs.push((key.trim().into(), ValueList(vec![value.trim().into()]))),
                    (None, Some((_, words))) => words.0.push(item.into()),
                    (None, None) => return Err(format!("`{key}` takes KEY=VALUE")),
                }
            }
            Ok(pairs)
        };
        match key {
            "rows" => self.rows = words(),
            "columns" => self.columns = words(),
            "tabs" => self.tabs = words(),
            "metric" => self.metric = words(),
            "show" => self.show = words(),
            "against" => self.against = Some(text.into()),
            "tab" => self.tab = Some(text.into()),
            "where" => self.only.extend(pairs()?),
            "base" => self.base.extend(pairs()?),
            "capacity" => {
                pairs()?.into_iter().try_for_each(|(key, words)| self.capacity.set(&key, &words.0.join(",")))?
            }
            "pick" => self.pick = Some(Pick::from_str(text, true).map_err(|_| "`pick` must be best or latest")?),
            "chart" => {
                self.chart = Some(
                    ChartKind::from_str(text, true)
                        .map_err(|_| "`chart` must be line, bar, frontier, scatter or none")?,
                )
            }
            "name" => self.name = text.into(),
            "notes" => self.notes = Some(text.into()),
            _ => return Err(format!("a study has no key `{key}`")),
        }
        Ok(())
    }
}

/// Which of several setups stands in a cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Pick {
    Best,
    Latest,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ChartKind {
    Line,
    Bar,
    Frontier,
    Scatter,
    None,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct CapacityPlan {
    pub min_tok_s: Option<f64>,
    pub max_ttft_ms: Option<f64>,
    pub statistic: Option<String>,
}

impl CapacityPlan {
    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let number = || value.parse().map(Some).map_err(|_| format!("`{key}` of `capacity` must be a number"));
        match key {
            "min_tok_s" => self.min_tok_s = number()?,
            "max_ttft_ms" => self.max_ttft_ms = number()?,
            "statistic" => self.statistic = Some(value.into()),
            _ => return Err("`capacity` takes min_tok_s, max_ttft_ms and statistic".into()),
        }
        Ok(())
    }
}

/// One value or a list of them, each as text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ValueList(pub Vec<String>);

impl<'de> Deserialize<'de> for ValueList {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for ValueList {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("text in quotes, a number, true or false, or a list of them")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        Ok(Self(vec![text.into()]))
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Self, E> {
        self.visit_str(&flag.to_string())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(Self(words)) = list.next_element()? {
            self.0.extend(words);
        }
        Ok(self)
    }
}
