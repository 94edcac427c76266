//! A divergence as JSON. Folders and scripts hold these spellings, so they never change.

use misfold_oracle::{Departure, Divergence, Mismatch, Origin};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::VariantArray;

#[derive(Serialize, Deserialize)]
struct Stored {
    function: String,
    input: String,
    #[serde(with = "StoredMismatch")]
    mismatch: Mismatch,
    expected: String,
    actual: String,
    origin: Option<StoredOrigin>,
    departure: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    seen: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct StoredOrigin {
    instruction: String,
    cause: String,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Mismatch")]
enum StoredMismatch {
    #[serde(rename = "wrong value")]
    Value,
    #[serde(rename = "new poison")]
    Poison,
    #[serde(rename = "new undefined behaviour")]
    UndefinedBehaviour,
    #[serde(rename = "wrong memory")]
    Memory,
    #[serde(rename = "wrong external effects")]
    Calls,
    #[serde(rename = "changed termination")]
    Termination,
    #[serde(rename = "new store")]
    NewStore,
    #[serde(rename = "weaker synchronization")]
    Synchronization,
    #[serde(rename = "wrong floating-point exceptions")]
    FloatExceptions,
}

pub fn serialize<S: Serializer>(divergence: &Divergence, to: S) -> Result<S::Ok, S::Error> {
    let Divergence { mismatch, expected, actual, origin, seen, .. } = divergence.clone();
    let (function, input) = (divergence.function.to_string(), divergence.input.to_string());
    let origin =
        origin.map(|origin| StoredOrigin { instruction: origin.text, cause: origin.cause });
    let departure = divergence.departure.map(|departure| departure.name().to_owned());
    Stored { function, input, mismatch, expected, actual, origin, departure, seen }.serialize(to)
}

pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Box<Divergence>, D::Error> {
    let stored = Stored::deserialize(from)?;
    let is_named = |departure: &Departure| Some(departure.name()) == stored.departure.as_deref();
    Ok(Box::new(Divergence {
        function: stored.function.into(),
        // It is only where the search for an input starts.
        input: stored.input.parse().unwrap_or_default(),
        mismatch: stored.mismatch,
        departure: Departure::VARIANTS.iter().copied().find(is_named),
        expected: stored.expected,
        actual: stored.actual,
        origin: stored.origin.map(|at| Origin { line: 0, text: at.instruction, cause: at.cause }),
        unmodelled: Vec::new(),
        seen: stored.seen,
    }))
}
