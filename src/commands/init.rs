use std::path::Path;

use super::{Availability, Command, Context};
use crate::error::{Error, Result};

/// Print the one line that loads c2scope into a debugger
#[derive(clap::Args)]
pub struct Init {
    #[arg(value_name = "DEBUGGER")]
    host: Host,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Host {
    Gdb,
    Lldb,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct InitJson {
    line: String,
}

impl Command for Init {
    const NAME: &'static str = "init";
    const EXAMPLE: &'static str = "gdb >> ~/.gdbinit";
    const AVAILABILITY: Availability = Availability::ShellWithoutTarget;
    type Json = InitJson;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let line = self.host.loading_line(&context.invocation.console.package_folder()?)?;
        context.answer(|page| page.line(&line), || InitJson { line: line.clone() })
    }
}

impl Host {
    pub fn loading_line(self, package: &Path) -> Result<String> {
        let package =
            package.to_str().ok_or_else(|| Error::usage("c2scope is installed in a folder whose name isn't UTF-8"))?;
        Ok(match self {
            // gdb takes the rest of the line as the name, spaces and all.
            Host::Gdb => format!("source {package}/c2scope_loader.py"),
            Host::Lldb => {
                format!("command script import {}", serde_json::json!(format!("{package}/c2scope_loader.py")))
            }
        })
    }
}
