use clap_complete::Shell;

use super::driver::shell_grammar;
use super::{Availability, Command, Context};
use crate::error::Result;

/// Print the script that makes a shell complete c2scope's commands and options
#[derive(clap::Args)]
pub struct Completions {
    shell: Shell,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct CompletionsJson {
    script: String,
}

impl Command for Completions {
    const NAME: &'static str = "completions";
    const EXAMPLE: &'static str = "bash > ~/.local/share/bash-completion/completions/c2scope";
    const AVAILABILITY: Availability = Availability::ShellWithoutTarget;
    type Json = CompletionsJson;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut shell_grammar(false), "c2scope", &mut script);
        let script = String::from_utf8_lossy(&script).into_owned();
        context.answer(
            |page| script.lines().for_each(|line| page.line(line)),
            || CompletionsJson { script: script.clone() },
        )
    }
}
