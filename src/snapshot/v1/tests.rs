//! Version 1 shares types with version 2. These tests stop a change there from closing its files.

use serde::de::DeserializeOwned;

use super::migration::bad_link;
use crate::model;
use crate::snapshot::stored::{Positions, Stored};
use crate::snapshot::v2::*;

fn reads<T: DeserializeOwned>(json: &str) {
    serde_json::from_str::<Vec<T>>(&format!("[{json}]")).map(drop).unwrap();
}

fn reads_names<T: DeserializeOwned>(names: &str) {
    names.split_whitespace().for_each(|name| reads::<T>(&format!("\"{name}\"")));
}

/// The kept files hold the common ones.
#[test]
fn every_variant_of_version_1_is_still_read() {
    reads::<Failure>(r#"{"OutOfMemory":{"detail":"x"}},{"Signal":{"name":"x","fault_address":1}},"Unknown""#);
    reads::<Edge>(r#"{"Wild":1},{"Unreadable":1}"#);
    reads::<Absence>(r#"{"Unreadable":1},{"Invalid":"x"},{"Null":"x"},{"NotInBuild":"x"}"#);
    reads::<CoreDump>(r#"{"Written":{"at":{},"limited":true}},{"Piped":{"to":{}}},{"Failed":{"reason":{}}}"#);
    reads::<ReplayFile>(r#"{"At":{}},"Default","TurnedOff""#);
    reads::<LineStyle>(r#"{"Aligned":{"width":4}},"Tabbed","Spaced""#);
    reads::<Subject>(r#"{"Node":1},{"Loop":1}"#);
    reads::<ThreadKind>(r#"{"Compiler":"C1"},{"Compiler":"Other"}"#);
    reads_names::<ThreadKind>("SomeCompiler Java Collector Vm Native");
    reads_names::<CodeKind>("Vm Native CompiledJava Interpreter Generated");
    reads_names::<CoreDump>("NoLimit TurnedOff NoMinidumps");
    reads_names::<Origin>("Core Process Report");
    reads_names::<Absence>("NotInPhase NotInReport NotRead");
    reads_names::<Provenance>("stored recomputed inferred");
    reads_names::<LoopRole>("Normal Pre Main Post");
    reads_names::<Presence>("Live Detached Dead Foreign Mentioned");
    reads_names::<ArgumentKind>("Call Returns Exception");
    reads_names::<Phase>(
        "Setup Parse RemoveUseless Igvn IncrementalInline Renumber EscapeAnalysis VectorBoxes LoopOpts LoopVerify Ccp \
         MacroElimination MacroExpansion BarrierExpansion FinalReshape Optimize Matching Scheduling \
         RegisterAllocation BlockLayout Peephole Output CodeGen Install",
    );
}

#[test]
fn a_broken_link_keeps_its_sentence() {
    for sentence in [
        "_parent is 0x10, but it is a child of 0x20",
        "_phase is 0x0, but the live phase is 0x20",
        "_child is 0x10: a cycle, back to a loop that is listed already",
        "_next is 0x10: not a loop",
        "_ltree_root is 0x10: unreadable memory at 0x18",
        "_head is null",
        "_tail is 0x10: not a node",
        "_tail is 0x10: unreadable memory",
    ] {
        let link: model::BadLink = bad_link(sentence).unwrap().load(&Positions::default()).unwrap();
        assert_eq!(link.to_string(), sentence);
    }
}
