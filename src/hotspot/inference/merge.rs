//! Decides between the tables of two releases, for a JVM whose own release lies between them.

use super::confirm::{Fields, Outcome};
use crate::debuginfo::FieldDefinition;

/// A field that only one of the tables has must be singled out by its own uses, at least this well.
const ON_ITS_OWN: f32 = 0.6;
/// Where two tables see different fields in one place, the newer one must fit so much better.
const MARGIN: f32 = 0.2;

struct Claim {
    field: FieldDefinition,
    /// Of two in one place, the greater stays.
    strength: f32,
}

/// The confirmed fields, and the names of those that stay unconfirmed. The older table comes first.
pub fn fields(by_table: &[Fields]) -> (Vec<FieldDefinition>, Vec<String>) {
    let (mut claims, mut unconfirmed) = (Vec::<Claim>::new(), Vec::new());
    let all = || {
        by_table
            .iter()
            .zip(0_u8..)
            .flat_map(|(fields, age)| fields.iter().map(move |(it, outcome)| (it, *outcome, age)))
    };
    for (position, (first, ..)) in all().enumerate() {
        if all().take(position).any(|(other, ..)| other.name == first.name) {
            continue;
        }
        let views: Vec<_> =
            all().filter(|(other, outcome, _)| other.name == first.name && *outcome != Outcome::Absent).collect();
        let is_in_all = all().filter(|(other, ..)| other.name == first.name).count() == by_table.len();
        let found = views.iter().filter_map(|&(field, outcome, age)| match outcome {
            Outcome::At(offset, similarity) if is_in_all || similarity >= ON_ITS_OWN => {
                Some((field, offset, similarity, age))
            }
            Outcome::Likely(offset) if views.iter().filter(|view| view.1 == outcome).count() > 1 => {
                Some((field, offset, 0.0, age))
            }
            _ => None,
        });
        let found: Vec<_> = found.collect();
        match found.iter().max_by(|a, b| a.2.total_cmp(&b.2)) {
            Some(&(field, offset, similarity, age)) if found.iter().all(|other| other.1 == offset) => {
                let strength = similarity - MARGIN * f32::from(age) + if is_in_all { 2.0 } else { 0.0 };
                claims.push(Claim { field: FieldDefinition { offset: offset.into(), ..field.clone() }, strength });
            }
            // A field that only one of two releases has, and that the code doesn't show, is the other's.
            _ if views.len() == by_table.len() => unconfirmed.push(first.name.clone()),
            _ => {}
        }
    }
    let is_beaten = |claim: &&Claim| {
        by_table.len() > 1
            && claims.iter().any(|other| other.field.offset == claim.field.offset && other.strength > claim.strength)
    };
    (claims.iter().filter(|claim| !is_beaten(claim)).map(|claim| claim.field.clone()).collect(), unconfirmed)
}

/// The same for constants: each table's names, with the values that are confirmed.
pub fn constants(by_table: &[Vec<(&str, Option<i64>)>]) -> (Vec<(String, i64)>, Vec<String>) {
    let (mut constants, mut unconfirmed) = (Vec::<(String, i64)>::new(), Vec::<String>::new());
    for &(name, _) in by_table.iter().flatten() {
        if constants.iter().any(|known| known.0 == name) || unconfirmed.iter().any(|known| known == name) {
            continue;
        }
        let views = || by_table.iter().flatten().filter(|view| view.0 == name).map(|view| view.1);
        match views().flatten().next() {
            Some(value) if views().flatten().all(|other| other == value) => constants.push((name.to_owned(), value)),
            _ if views().count() == by_table.len() => unconfirmed.push(name.to_owned()),
            _ => {}
        }
    }
    (constants, unconfirmed)
}
