use std::iter::once;
use std::path::{Path, PathBuf};

use once_cell::unsync::OnceCell;

use super::driver::OutputFile;
use super::{Command, Context};
use crate::error::{Error, Result};
use crate::model::Evidence;
use crate::render::{Page, counted};
use crate::session::Recording;
use crate::snapshot::{self, Privacy};

/// Store the compilations in a small file that holds none of the application's data
#[derive(clap::Args)]
pub struct Save {
    /// The snapshot to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace the names of packages, classes, methods and fields
    #[arg(long, alias = "anonymise")]
    anonymize: bool,
    /// Keep the constants too. They can hold the values of properties, keys and passwords
    #[arg(long)]
    keep_constants: bool,
}

#[derive(Clone, serde::Serialize, schemars::JsonSchema)]
pub struct SaveJson {
    file: String,
    bytes: usize,
    format_version: u32,
    compilations: usize,
    /// More than 1 for a recording.
    steps: usize,
    /// In the last step.
    nodes: usize,
    /// Whether the names of classes, methods and fields were replaced.
    anonymized: bool,
    /// Whether it holds only the numbers that describe the code's structure.
    constants_withheld: bool,
}

impl Command for Save {
    const NAME: &'static str = "save";
    const EXAMPLE: &'static str = "-o crash.c2s --anonymize";
    type Json = SaveJson;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        // Only when the output has been found fit.
        let session = OnceCell::new();
        let read = || {
            let session = session.get_or_try_init(|| context.session())?;
            Ok(steps_to_save(session.recording(), || session.whole(context.invocation.common.thread)))
        };
        let saved = save_snapshot(
            read,
            &self.output,
            context.invocation.file.as_deref(),
            Privacy { anonymize: self.anonymize, keep_constants: self.keep_constants },
        )?;
        context.answer(|page| describe(page, &saved), || saved.clone())
    }
}

/// All of a recording, unless one step was asked for.
pub fn steps_to_save<'r>(
    recording: Option<&'r Recording>,
    whole: impl FnOnce() -> Result<Evidence>,
) -> Box<dyn Iterator<Item = Result<Evidence>> + 'r> {
    match recording.filter(|recording| recording.given_step.is_none()) {
        Some(recording) => Box::new(recording.steps()),
        None => Box::new(once(whole())),
    }
}

/// `input` is the file that the evidence comes from, which is never replaced.
pub fn save_snapshot<Steps: Iterator<Item = Result<Evidence>>>(
    read: impl FnOnce() -> Result<Steps>,
    path: &Path,
    input: Option<&Path>,
    privacy: Privacy,
) -> Result<SaveJson> {
    if path == "-" {
        return Err(Error::usage("a snapshot is binary, and goes to a file").hint("Name one: -o crash.c2s"));
    }
    let output = OutputFile::new(path, input)?;
    let (mut encoder, mut bytes, mut sizes, mut steps) = (snapshot::Encoder::new(privacy), Vec::new(), Vec::new(), 0);
    let (mut constants_withheld, mut anonymized) = (!privacy.keep_constants, privacy.anonymize);
    for evidence in read()? {
        let mut evidence = evidence?;
        sizes = evidence.compilations_mut().map(|compilation| compilation.graph.known().count()).collect();
        constants_withheld |= evidence.withholds_constants();
        anonymized |= evidence.is_anonymized();
        bytes.extend(encoder.step(evidence)?);
        steps += 1;
    }
    output.write(&bytes)?;
    Ok(SaveJson {
        file: path.display().to_string(),
        bytes: bytes.len(),
        format_version: snapshot::VERSION,
        compilations: sizes.len(),
        steps,
        nodes: sizes.iter().sum(),
        anonymized,
        constants_withheld,
    })
}

fn describe(page: &mut Page, saved: &SaveJson) {
    let SaveJson { file, compilations, nodes, .. } = saved;
    let compilations =
        if saved.steps > 1 { counted(saved.steps, "step") } else { counted(*compilations, "compilation") };
    page.line(format_args!("{file}: {compilations}, {nodes} nodes, {} KB", saved.bytes.div_ceil(1000)));
    page.context(match saved.anonymized {
        true => "Class, method and field names are replaced. Line numbers stay.",
        false => "It holds class, method and field names. --anonymize replaces them.",
    });
    page.context(match saved.constants_withheld {
        true => "It holds no heap contents, constants, properties, environment, command line or paths.",
        false => "It holds numeric constants, into which C2 may have folded properties, keys or passwords.",
    });
}
