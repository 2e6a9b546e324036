//! The stored form is the model's own, so these tests stop a change of the model from changing a released version.
//!
//! When one fails, `docs/snapshots.md` says what to do.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::VERSION;
use super::file::{content, unpack};
use crate::model::*;

#[test]
fn the_kept_files_of_this_version_are_written_back_as_they_are() {
    let folder = format!("{}/tests/snapshots/v{VERSION}", env!("CARGO_MANIFEST_DIR"));
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = files.filter(|path| path.extension().is_some_and(|extension| extension == "c2s")).collect();
    assert!(!files.is_empty());
    for path in files {
        let bytes = std::fs::read(&path).unwrap();
        let stored: Value = serde_json::from_slice(&content(&bytes).unwrap()).unwrap();
        let rewritten = serde_json::to_value(unpack(bytes.as_slice()).unwrap()).unwrap();
        assert!(stored == rewritten, "the model no longer has the form of {}", path.display());
    }
}

/// serde lists them when it meets one that it doesn't know.
fn variants<T: DeserializeOwned>() -> String {
    let refusal = serde_json::from_value::<T>("?".into()).err().unwrap().to_string();
    refusal.split('`').skip(3).step_by(2).collect::<Vec<_>>().join(" ")
}

#[test]
fn no_variant_has_come_or_gone() {
    assert_eq!(VERSION, 1);
    for (found, pinned) in [
        (variants::<Failure>(), "Check Signal OutOfMemory Unknown"),
        (variants::<ThreadKind>(), "Compiler SomeCompiler Java Collector Vm Native"),
        (variants::<CodeKind>(), "Vm Native CompiledJava Interpreter Generated"),
        (variants::<CoreDump>(), "Written Piped NoLimit TurnedOff NoMinidumps Failed"),
        (variants::<ReplayFile>(), "Default At TurnedOff"),
        (variants::<Origin>(), "Core Process Report"),
        (variants::<Compiler>(), "C1 C2 Other"),
        (variants::<Absence>(), "Unreadable Invalid Null NotInBuild NotInPhase NotInReport NotRead"),
        (variants::<Provenance>(), "stored recomputed inferred"),
        (variants::<Subject>(), "Node Loop Block Type Null Integer Unsigned Boolean"),
        (variants::<LoopRole>(), "Normal Pre Main Post"),
        (variants::<Edge>(), "Null To Wild Unreadable"),
        (variants::<Presence>(), "Live Detached Dead Foreign Mentioned"),
        (variants::<LineStyle>(), "Tabbed Spaced Aligned"),
        (variants::<ArgumentKind>(), "Call Returns Exception"),
        (
            variants::<Phase>(),
            "Setup Parse RemoveUseless Igvn IncrementalInline Renumber EscapeAnalysis VectorBoxes LoopOpts \
             LoopVerify Ccp MacroElimination MacroExpansion BarrierExpansion FinalReshape Optimize Matching \
             Scheduling RegisterAllocation BlockLayout Peephole Output CodeGen Install",
        ),
        (
            variants::<TypeKind>(),
            "Top Bottom Control Abio Memory Int Long Float Double Pointer NarrowPointer Vector Tuple Other",
        ),
    ] {
        assert_eq!(found, pinned);
    }
}

/// Those with content that no kept file is sure to hold.
#[test]
fn rare_variants_keep_their_content() {
    fn holds<T: DeserializeOwned + serde::Serialize>(json: &str) {
        assert_eq!(serde_json::to_string(&serde_json::from_str::<Vec<T>>(json).unwrap()).unwrap(), json);
    }
    holds::<Failure>(r#"[{"OutOfMemory":{"detail":"x"}}]"#);
    holds::<Edge>(r#"[{"Wild":1},{"Unreadable":1}]"#);
    holds::<Absence>(r#"[{"Unreadable":1},{"Invalid":"x"},{"Null":"x"},{"NotInBuild":"x"}]"#);
    holds::<CoreDump>(r#"[{"Written":{"at":{},"limited":true}},{"Piped":{"to":{}}},{"Failed":{"reason":{}}}]"#);
    holds::<ReplayFile>(r#"[{"At":{}}]"#);
    holds::<LineStyle>(r#"[{"Aligned":{"width":4}}]"#);
    holds::<Subject>(r#"[{"Node":1},{"Loop":1}]"#);
}
