//! The one list of the fields.

use std::sync::LazyLock;

use super::checked::CheckedField;
use super::family::Family;
use super::field::{Field, FieldInfo};
use super::layers::FitContext;
use crate::error::{Result, refuse};
use crate::names;

/// Writes all the code that must know every family. `$d` is a dollar sign, for the macro that this one defines.
macro_rules! families {
    ($d:tt $($module:ident::$family:ident),+) => {
        /// The checked parameters that are one family's own.
        #[derive(Clone, Debug)]
        pub(crate) enum Params {
            $($family(super::$module::$family),)+
        }

        /// Evaluates an expression for whichever family some `Params` are of. It is compiled for each, so a family that
        /// lacks one of the traits that it uses is a compile error.
        macro_rules! with_family {
            ($d params:expr, $d family:ident => $d body:expr) => {
                match $d params {
                    $(crate::fields::Params::$family($d family) => $d body,)+
                }
            };
        }
        pub(crate) use with_family;

        /// Every field that there is.
        pub fn fields() -> &'static [FieldInfo] {
            static FIELDS: LazyLock<Vec<FieldInfo>> = LazyLock::new(|| [$(super::$module::$family::FIELDS),+].concat());
            &FIELDS
        }

        fn check(field: &Field, context: &mut FitContext) -> Result<(Params, CheckedField)> {
            $(if super::$module::$family::FIELDS.iter().any(|info| info.name == field.info().name) {
                let (params, checked) = super::$module::$family::check(field, context)?;
                return Ok((Params::$family(params), checked));
            })+
            unreachable!("every field comes from one of the families")
        }
    };
}

families!($ worley::Worley, voronoi::Voronoi, worley_q10::WorleyQ10, fbm::Fbm, hex::Hex);

impl Field {
    /// The field of this name, with its defaults. Here and in [`set`](Self::set), names ignore case and `-` equals `_`.
    pub fn new(name: &str) -> Result<Self> {
        let names: Vec<_> = fields().iter().map(|info| info.name).collect();
        Ok(Self::from(&fields()[names::find("field", name, &names)?]))
    }

    /// Checks the field against a view.
    pub(crate) fn check(&self, context: &mut FitContext) -> Result<(Params, CheckedField)> {
        if context.dims() == 3 && !self.info().has_3d {
            let solid: Vec<_> = fields().iter().filter(|info| info.has_3d).map(|info| info.name).collect();
            refuse!("{} has no 3D form; these do: {}", self.info().name, solid.join(", "));
        }
        check(self, context)
    }
}
