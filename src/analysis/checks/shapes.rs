//! Nodes that only make sense together: a Phi and its Region, an If and its projections.

use super::inspection::is_known;
use super::{Check, Holds, Inspection, Outcome, Violation};
use crate::model::NodeRef;

pub const CHECKS: &[Check] = &[Check {
    name: "phi-region",
    expects: "a Phi hangs on a Region, and has an input for each of its paths",
    holds: Holds::BetweenTransformations,
    run: phi_region,
}];

fn phi_region(inspection: &Inspection) -> Outcome {
    let violation = |phi: NodeRef| {
        let region = phi.input(0).filter(|&region| is_known(region) && !region.is_top())?;
        let message = if !region.is("Region") {
            format!("{phi} hangs on {region}, which is not a Region")
        } else if phi.req != region.req {
            format!("{phi} has {} inputs, but {region} has {}", phi.req, region.req)
        } else {
            return None;
        };
        Some(Violation::at(phi, message).involving([region]).unless(None))
    };
    Ok(inspection.each("Phi").filter_map(violation).collect())
}
