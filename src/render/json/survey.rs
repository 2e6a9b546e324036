//! What `explain` says of many crashes.

use schemars::JsonSchema;
use serde::Serialize;

use super::{ErrorView, ExplanationView};
use crate::analysis::explain::{Explanation, Group, Member, with_unrelated_crashes};
use crate::error::Error;

#[derive(Serialize, JsonSchema)]
pub struct SurveyView {
    /// The largest first.
    pub groups: Vec<GroupView>,
    /// The processors of the machines whose crashes are so unrelated that the hardware may be failing. A guess.
    pub suspect_hosts: Vec<String>,
    /// Why files were left out. Each message names its file.
    pub left_out: Vec<ErrorView>,
    /// With `--each`, for one text with several crashes, and if there is only one crash.
    pub each: Vec<SourcedView>,
}

#[derive(Serialize, JsonSchema)]
pub struct GroupView {
    pub count: usize,
    pub blame: &'static str,
    pub failure: String,
    /// The innermost function that is more than a helper; without names, a source file or an offset in a library.
    pub place: Option<String>,
    /// The commonest first, here and in `methods`.
    pub versions: Vec<String>,
    pub methods: Vec<String>,
    pub crashes: Vec<MemberView>,
}

#[derive(Serialize, JsonSchema)]
pub struct MemberView {
    pub file: String,
    /// Where it begins, in a text with several crashes.
    pub line: Option<usize>,
    /// The other files of the same process.
    pub other_files: Vec<String>,
    pub release: Option<String>,
    pub method: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct SourcedView {
    /// The file, and in a text with several crashes a colon and the line.
    pub source: String,
    pub explanation: ExplanationView,
}

impl SurveyView {
    pub fn new(groups: &[Group], left_out: &[Error], each: &[(String, Explanation)]) -> Self {
        let sourced = |(source, explained): &(String, Explanation)| SourcedView {
            source: source.clone(),
            explanation: ExplanationView::new(explained),
        };
        SurveyView {
            groups: groups.iter().map(GroupView::from).collect(),
            suspect_hosts: with_unrelated_crashes(groups).iter().map(|host| host.processor.clone()).collect(),
            left_out: left_out.iter().map(ErrorView::from).collect(),
            each: each.iter().map(sourced).collect(),
        }
    }
}

impl From<&Group> for GroupView {
    fn from(group: &Group) -> Self {
        let member = |member: &Member| MemberView {
            file: member.file.clone(),
            line: member.line,
            other_files: member.other_files.clone(),
            release: member.release.clone(),
            method: member.method.clone(),
        };
        GroupView {
            count: group.members.len(),
            blame: group.signature.blame.name(),
            failure: group.signature.failure.clone(),
            place: group.signature.place.clone(),
            versions: group.versions().into_iter().map(str::to_owned).collect(),
            methods: group.methods().into_iter().map(str::to_owned).collect(),
            crashes: group.members.iter().map(member).collect(),
        }
    }
}
