//! Quantities. Each is finite and above zero, so a missing one can only be `None`.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

macro_rules! quantity {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq)]
        pub struct $name(f64);

        impl $name {
            /// `None` for zero, negative and non-finite values: tools write those for "not measured".
            pub fn new(value: f64) -> Option<Self> {
                (value.is_normal() && value > 0.0).then_some(Self(value))
            }

            pub fn get(self) -> f64 {
                self.0
            }
        }

        impl From<$name> for f64 {
            fn from(quantity: $name) -> Self {
                quantity.0
            }
        }

        impl Eq for $name {}

        impl Hash for $name {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.0.to_bits().hash(state);
            }
        }

        impl Ord for $name {
            fn cmp(&self, other: &Self) -> Ordering {
                self.0.total_cmp(&other.0)
            }
        }

        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }
    };
}

quantity!(
    /// Tokens per second.
    Speed
);
quantity!(Millis);
quantity!(Seconds);
quantity!(
    /// Requests per second.
    RequestRate
);
quantity!(Gigabytes);
quantity!(
    /// Money, in whatever currency the user thinks in.
    Price
);
quantity!(
    /// A number without a unit, such as an average count of requests.
    Positive
);

/// A count of tokens. Zero is a real count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tokens(pub u64);

impl From<Tokens> for f64 {
    fn from(tokens: Tokens) -> Self {
        tokens.0 as Self
    }
}

impl Millis {
    pub fn from_seconds(seconds: f64) -> Option<Self> {
        Self::new(seconds * 1000.0)
    }

    /// The speed of a stream that leaves this much time between tokens.
    pub fn as_speed(self) -> Option<Speed> {
        Speed::new(1000.0 / self.0)
    }
}

impl Speed {
    /// The time between the tokens of one stream at this speed.
    pub fn as_gap(self) -> Option<Millis> {
        Millis::new(1000.0 / self.0)
    }
}
