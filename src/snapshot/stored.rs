//! Ties each stored type to the model's type of the same name, field by field.
//!
//! A field that the model gains does not compile until it has a stored form, and every reference in a file is checked
//! as it is loaded.

use std::borrow::Cow;
use std::sync::Arc;

use crate::model::NodeId;

/// What is wrong with a file.
pub type Loaded<T> = Result<T, String>;

pub trait Stored<M>: Sized {
    fn store(model: &M, keys: &Keys) -> Self;
    fn load(&self, positions: &Positions) -> Loaded<M>;
}

/// For each position in one of a graph's tables, its key in the file.
#[derive(Default)]
pub struct Keys {
    pub nodes: Vec<u32>,
    pub classes: Vec<u32>,
    pub types: Vec<u32>,
    pub jvm_states: Vec<u32>,
}

/// Which nodes there are, and how long the other tables are.
#[derive(Default)]
pub struct Positions {
    /// The keys of the nodes, which ascend.
    pub nodes: Vec<u32>,
    pub classes: usize,
    pub types: usize,
    pub jvm_states: usize,
    pub loops: usize,
}

impl Positions {
    pub fn node(&self, key: u32) -> Option<NodeId> {
        // Only a recording's keys have gaps.
        let is_at_key = self.nodes.get(key as usize) == Some(&key);
        if is_at_key { Some(NodeId(key)) } else { self.nodes.binary_search(&key).ok().map(NodeId::at) }
    }
}

macro_rules! stored_as_they_are {
    ($($ty:ty),*) => {$(
        impl Stored<$ty> for $ty {
            fn store(model: &$ty, _: &Keys) -> Self {
                model.clone()
            }

            fn load(&self, _: &Positions) -> Loaded<$ty> {
                Ok(self.clone())
            }
        }
    )*};
}
stored_as_they_are!((), bool, char, u8, u16, u32, u64, i32, i64, String);

macro_rules! stored_as_strings {
    ($($ty:ty),*) => {$(
        impl Stored<$ty> for String {
            fn store(model: &$ty, _: &Keys) -> Self {
                model.to_string()
            }

            fn load(&self, _: &Positions) -> Loaded<$ty> {
                Ok(self.clone().into())
            }
        }
    )*};
}
stored_as_strings!(Cow<'static, str>, Arc<str>);

/// JSON has no number for a NaN.
impl Stored<f64> for String {
    fn store(model: &f64, _: &Keys) -> Self {
        format!("{model:e}")
    }

    fn load(&self, _: &Positions) -> Loaded<f64> {
        self.parse().map_err(|_| "a frequency is no number".to_owned())
    }
}

impl<M, S: Stored<M>> Stored<Option<M>> for Option<S> {
    fn store(model: &Option<M>, keys: &Keys) -> Self {
        model.as_ref().map(|model| S::store(model, keys))
    }

    fn load(&self, positions: &Positions) -> Loaded<Option<M>> {
        self.as_ref().map(|stored| stored.load(positions)).transpose()
    }
}

impl<M, S: Stored<M>> Stored<Vec<M>> for Vec<S> {
    fn store(model: &Vec<M>, keys: &Keys) -> Self {
        model.iter().map(|model| S::store(model, keys)).collect()
    }

    fn load(&self, positions: &Positions) -> Loaded<Vec<M>> {
        // Collecting results would not know the length, and most lists are shorter than a first guess.
        let mut list = Vec::with_capacity(self.len());
        self.iter().try_for_each(|stored| stored.load(positions).map(|model| list.push(model))).map(|()| list)
    }
}

impl<M, S: Stored<M>> Stored<Box<M>> for Box<S> {
    fn store(model: &Box<M>, keys: &Keys) -> Self {
        Box::new(S::store(model, keys))
    }

    fn load(&self, positions: &Positions) -> Loaded<Box<M>> {
        S::load(self, positions).map(Box::new)
    }
}

impl<M, S: Stored<M>> Stored<Arc<M>> for Box<S> {
    fn store(model: &Arc<M>, keys: &Keys) -> Self {
        Box::new(S::store(model, keys))
    }

    fn load(&self, positions: &Positions) -> Loaded<Arc<M>> {
        S::load(self, positions).map(Arc::new)
    }
}

impl<M, N, S: Stored<M>, T: Stored<N>> Stored<Result<M, N>> for Result<S, T> {
    fn store(model: &Result<M, N>, keys: &Keys) -> Self {
        model.as_ref().map(|model| S::store(model, keys)).map_err(|model| T::store(model, keys))
    }

    fn load(&self, positions: &Positions) -> Loaded<Result<M, N>> {
        match self {
            Ok(stored) => stored.load(positions).map(Ok),
            Err(stored) => stored.load(positions).map(Err),
        }
    }
}

impl<M, N, S: Stored<M>, T: Stored<N>> Stored<(M, N)> for (S, T) {
    fn store(model: &(M, N), keys: &Keys) -> Self {
        (S::store(&model.0, keys), T::store(&model.1, keys))
    }

    fn load(&self, positions: &Positions) -> Loaded<(M, N)> {
        Ok((self.0.load(positions)?, self.1.load(positions)?))
    }
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares stored structs. The fields after `optional` are left out of a file where they have their default.
macro_rules! stored_structs {
    ($(
        $(#[$meta:meta])*
        $name:ident { $($field:ident: $ty:ty),* $(,)? } $(optional { $($extra:ident: $extra_ty:ty),* $(,)? })?;
    )*) => {$(
        #[derive(Clone, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        $(#[$meta])*
        pub struct $name {
            $(pub $field: $ty,)*
            $($(
                #[serde(default, skip_serializing_if = "crate::snapshot::stored::is_default")]
                pub $extra: $extra_ty,
            )*)?
        }

        impl Stored<model::$name> for $name {
            fn store(model: &model::$name, keys: &Keys) -> Self {
                $name {
                    $($field: Stored::store(&model.$field, keys),)*
                    $($($extra: Stored::store(&model.$extra, keys),)*)?
                }
            }

            fn load(&self, positions: &Positions) -> Loaded<model::$name> {
                Ok(model::$name {
                    $($field: self.$field.load(positions)?,)*
                    $($($extra: self.$extra.load(positions)?,)*)?
                })
            }
        }
    )*};
}
pub(super) use stored_structs;

/// Declares stored enums. The content of a tuple variant needs a name here: `To(node: NodeKey)`.
macro_rules! stored_enums {
    ($(
        $(#[$meta:meta])*
        $name:ident {
            $($variant:ident $(($only:ident: $only_ty:ty))? $({ $($field:ident: $ty:ty),* $(,)? })?),* $(,)?
        };
    )*) => {$(
        #[derive(Clone, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        $(#[$meta])*
        pub enum $name {
            $($variant $(($only_ty))? $({ $($field: $ty),* })?),*
        }

        #[allow(unused_variables, reason = "many enums have no content")]
        impl Stored<model::$name> for $name {
            fn store(model: &model::$name, keys: &Keys) -> Self {
                match model {$(
                    model::$name::$variant $(($only))? $({ $($field),* })? => $name::$variant
                        $((Stored::store($only, keys)))?
                        $({ $($field: Stored::store($field, keys)),* })?,
                )*}
            }

            fn load(&self, positions: &Positions) -> Loaded<model::$name> {
                Ok(match self {$(
                    $name::$variant $(($only))? $({ $($field),* })? => model::$name::$variant
                        $(($only.load(positions)?))?
                        $({ $($field: $field.load(positions)?),* })?,
                )*})
            }
        }
    )*};
}
pub(super) use stored_enums;
