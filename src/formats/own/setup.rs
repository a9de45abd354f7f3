//! The sections that hold a run's setup on the wire.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};

use super::fields::SECTIONS;
use crate::formats::json::{Count, List, Number, Scalar};
use crate::model::key::{self, Kind};
use crate::model::{Param, Setup};

/// The parameters in the section at this place of [`SECTIONS`].
#[derive(Default)]
pub struct Section<const PLACE: usize>(pub Vec<Param>);

#[derive(serde::Deserialize)]
#[serde(expecting = "an object with a name and a value")]
struct WireOption {
    name: Scalar,
    value: Scalar,
}

impl<'de, const PLACE: usize> Deserialize<'de> for Section<PLACE> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self::default())
    }
}

impl<'de, const PLACE: usize> Visitor<'de> for Section<PLACE> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let (section, group) = SECTIONS[PLACE];
        while let Some(field) = map.next_key::<String>()? {
            match (key::ALL.iter().find(|known| known.path == (section, &field)), group) {
                (Some(known), _) if self.0.iter().any(|param| param.known() == Some(known)) => {
                    return Err(de::Error::duplicate_field(known.path.1));
                }
                (Some(known), _) => {
                    let value = match known.kind {
                        Kind::Line | Kind::Block => {
                            map.next_value::<Scalar>()?.get().and_then(|text| known.kind.parse(text))
                        }
                        Kind::Cache => match map.next_value::<Scalar>()?.get().map(|text| known.kind.parse(text)) {
                            Some(None) => return Err(de::Error::custom("expected `warm` or `cold`")),
                            value => value.flatten(),
                        },
                        Kind::Count | Kind::Tokens => {
                            map.next_value::<Count>()?.0.and_then(|count| known.kind.of_number(count as f64))
                        }
                        _ => map.next_value::<Number>()?.to(|number| known.kind.of_number(number)),
                    };
                    self.0.extend(value.map(|value| Param::of_known(known, value)));
                }
                (None, Some(group)) if field == "options" => {
                    let options: List<WireOption> = map.next_value()?;
                    let param = |option: &WireOption| Param::option(group, option.name.get()?, option.value.get()?);
                    self.0.extend(options.iter().filter_map(param));
                }
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(self)
    }
}

/// `params` repeats the sections and the launch flags, so it adds only what those do not say.
pub fn setup(sections: impl Iterator<Item = Param>, params: &BTreeMap<String, Scalar>) -> Result<Setup, String> {
    const MOST_PARAMS: usize = 4096;
    if params.len() > MOST_PARAMS {
        return Err(format!("`params` has more than the limit of {MOST_PARAMS} keys. Remove some"));
    }
    let mut setup = Setup::default();
    sections.for_each(|param| setup.insert_beside(param));
    let mut with_flags = setup.clone();
    with_flags.add_launch_flags();
    for (name, value) in params.iter().filter_map(|(name, value)| Some((name, value.get()?))) {
        if setup.param(name).is_some() {
            continue;
        }
        let param = Param::stated(name, value)
            .map_err(|expected| format!("`params.{}` must be {expected}", crate::model::Text::message(name)))?;
        if setup.param(param.key()).is_none() && with_flags.value(param.key()) != Some(&param.value) {
            setup.insert(param);
        }
    }
    Ok(setup)
}
