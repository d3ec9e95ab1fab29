//! Stands in for native code, in a build without it.

use super::{Exit, FunctionId, Host, Profile, Program, Safety, Unavailable};
use crate::chance::Seeded;

/// There is never one.
pub(crate) enum Native {}

impl Native {
    pub(crate) fn compile(
        _: &Program,
        _: &[FunctionId],
        _: &Profile,
        _: Safety,
    ) -> Result<Self, Unavailable> {
        Err(Unavailable::because("this build leaves out the Cargo feature `native`"))
    }

    pub(crate) fn has_entry(&self, _: FunctionId) -> bool {
        match *self {}
    }

    pub(crate) fn run(
        &self,
        _: (FunctionId, &[u64]),
        _: &mut [u64],
        _: &mut Seeded,
        _: &mut dyn Host,
    ) -> Result<f64, Exit> {
        match *self {}
    }
}
