//! The inline tree.

use schemars::JsonSchema;
use serde::Serialize;

use super::MethodView;
use crate::model::InlineSite;

#[derive(Serialize, JsonSchema)]
pub struct InliningView {
    /// In preorder: a method's caller is the nearest entry before it with a smaller depth.
    pub sites: Vec<InlineSiteView>,
}

#[derive(Serialize, JsonSchema)]
pub struct InlineSiteView {
    /// 0 for the compiled method.
    pub depth: u32,
    /// Of the call in the caller; null for the compiled method.
    pub caller_bci: Option<i32>,
    pub method: MethodView,
}

impl InliningView {
    pub fn new(sites: &[InlineSite]) -> Self {
        let view = |site: &InlineSite| InlineSiteView {
            depth: site.depth,
            caller_bci: (site.depth > 0).then_some(site.caller_bci),
            method: (&site.method).into(),
        };
        InliningView { sites: sites.iter().map(view).collect() }
    }
}
