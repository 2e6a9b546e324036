use std::path::{Path, PathBuf};

use super::driver::OutputFile;
use super::{Availability, Command, Context};
use crate::analysis::checks;
use crate::error::{Error, Result};
use crate::model::CompilationRef;
use crate::render::Page;
use crate::snapshot;

/// `tests/snapshots/regenerate.py` writes it.
const SNAPSHOT: &[u8] = include_bytes!("demo.c2s");
const DEFAULT_FILE: &str = "demo.c2s";

/// Write out the snapshot of a real crash, and suggest commands to try on it
#[derive(clap::Args)]
pub struct Demo {
    /// The snapshot to write [default: demo.c2s]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, serde::Serialize, schemars::JsonSchema)]
pub struct DemoJson {
    file: String,
    suggestions: Vec<Suggestion>,
}

#[derive(Clone, serde::Serialize, schemars::JsonSchema)]
struct Suggestion {
    /// For a shell.
    command: String,
    purpose: &'static str,
}

impl Command for Demo {
    const NAME: &'static str = "demo";
    const EXAMPLE: &'static str = "";
    const AVAILABILITY: Availability = Availability::ShellWithoutTarget;
    type Json = DemoJson;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        if self.output.is_none() && std::fs::read(DEFAULT_FILE).is_ok_and(|existing| existing != SNAPSHOT) {
            return Err(Error::usage(format!("{DEFAULT_FILE} holds something else, and is left as it is"))
                .hint("Name another file with -o."));
        }
        let path = self.output.unwrap_or(DEFAULT_FILE.into());
        let answer = DemoJson { file: path.display().to_string(), suggestions: suggestions(&path)? };
        OutputFile::new(&path, None)?.write(SNAPSHOT)?;
        context.answer(|page| describe(page, &answer), || answer.clone())
    }
}

fn suggestions(path: &Path) -> Result<Vec<Suggestion>> {
    let evidence = snapshot::decode(SNAPSHOT)?;
    let thread = &evidence.threads[evidence.choose_thread(Default::default())?];
    let verdict = CompilationRef::of(&evidence, thread).map(checks::verify);
    let closer_look = verdict.as_ref().and_then(|verdict| verdict.errors().next()).map(|error| error.command.as_str());
    let name = path.display().to_string();
    let name = if name.starts_with('-') { format!("./{name}") } else { name };
    let file = shlex::try_quote(&name).map_err(|cause| Error::file(path, cause))?;
    let suggest = |(words, purpose): (Option<&str>, _)| {
        let (command, arguments) = words?.split_once(' ').unwrap_or((words?, ""));
        Some(Suggestion { command: format!("c2scope {command} {file} {arguments}").trim_end().to_owned(), purpose })
    };
    let all = [
        (Some("explain"), "what happened, and what to do"),
        (Some("verify"), "which invariants are broken"),
        (closer_look, "the first broken one, up close"),
        (Some("dump-loop"), "the loop tree"),
        (Some("find Allocate"), "nodes, by a pattern"),
        (Some("graph -o demo.html"), "a page for your browser"),
    ];
    Ok(all.into_iter().filter_map(suggest).collect())
}

fn describe(page: &mut Page, answer: &DemoJson) {
    page.context(format_args!(
        "wrote {}: a debug build of JDK 17, stopped by an assert in C2's loop optimiser",
        answer.file
    ));
    page.context("It needs no JDK. Try:");
    let row = |each: &Suggestion| [each.command.clone(), format!("# {}", each.purpose)];
    page.table(&answer.suggestions.iter().map(row).collect::<Vec<_>>());
}
