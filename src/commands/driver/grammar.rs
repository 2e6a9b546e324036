//! One grammar: `c2-NAME ARGS` in a debugger is `c2scope NAME TARGET ARGS` in a shell.

use std::marker::PhantomData;
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, ValueHint, value_parser};

use super::context::{Context, Invocation};
use crate::commands::{Availability, COMMANDS, Command};
use crate::debuginfo::Search;
use crate::error::{Error, Result};
use crate::model::ThreadId;
use crate::render::json::Answer;

/// A command with its type erased.
pub struct Definition {
    pub name: &'static str,
    example: &'static str,
    availability: Availability,
    arguments: fn(clap::Command) -> clap::Command,
    pub run: fn(&ArgMatches, &mut Invocation) -> Result<()>,
    pub schema: fn(&mut schemars::SchemaGenerator) -> schemars::Schema,
}

#[derive(Args, Default)]
#[command(about = None, long_about = None)]
pub struct Common {
    /// The compiler thread to look at, by the id that `threads` shows
    #[arg(long, value_name = "ID", display_order = 100)]
    pub thread: Option<ThreadId>,
    /// Answer in JSON, errors too
    #[arg(long, display_order = 101)]
    pub json: bool,
    /// A folder of debug files, laid out like /usr/lib/debug (may be repeated)
    #[arg(long, value_name = "DIR", help_heading = FINDING_FILES)]
    debug_dir: Vec<PathBuf>,
    /// The file with libjvm's DWARF
    #[arg(long, value_name = "FILE", help_heading = FINDING_FILES)]
    debug_file: Option<PathBuf>,
    /// A copy of the root folder of the JVM's machine
    #[arg(long, value_name = "DIR", help_heading = FINDING_FILES)]
    sysroot: Option<PathBuf>,
    /// The JVM's libjvm, if it has moved
    #[arg(long, value_name = "FILE", help_heading = FINDING_FILES)]
    libjvm: Option<PathBuf>,
}

const FINDING_FILES: &str = "Finding files";
pub const STEP: &str = "step";
pub const NO_LIMIT: &str = "no-limit";

/// Whether the argument names a node or a loop.
pub fn takes_expression(argument: &Arg) -> bool {
    let names = argument.get_value_names().unwrap_or_default();
    let is_path = argument.get_value_hint() != ValueHint::Unknown;
    !is_path && names.iter().any(|name| ["NODE", "LOOP", "OTHER", "TO"].contains(&name.as_str()))
}

impl Common {
    pub fn search(&self) -> Search {
        Search {
            debug_dirs: self.debug_dir.clone(),
            debug_file: self.debug_file.clone(),
            libjvm: self.libjvm.clone(),
            sysroot: self.sysroot.clone(),
            ..Search::default()
        }
    }
}

impl Definition {
    pub(in crate::commands) const fn of<C: Command>() -> Self {
        Definition {
            name: C::NAME,
            example: C::EXAMPLE,
            availability: C::AVAILABILITY,
            arguments: C::augment_args,
            schema: schemars::SchemaGenerator::subschema_for::<Answer<C::Json>>,
            run: |matches, invocation| {
                let command = C::from_arg_matches(matches).map_err(|cause| Error::usage(cause.to_string()))?;
                command.run(&mut Context { invocation, command: PhantomData })
            },
        }
    }

    pub fn named(name: &str) -> Option<&'static Definition> {
        COMMANDS.iter().find(|definition| definition.name == name)
    }

    pub fn needs_debugger(&self) -> bool {
        self.availability == Availability::Debugger
    }

    fn finish(&self, command: clap::Command, example_start: String) -> clap::Command {
        let example = format!("Example:\n  {example_start} {}", self.example);
        let command = (self.arguments)(Common::augment_args(command));
        let own = command.get_after_help().map(|own| format!("{own}\n")).unwrap_or_default();
        command.after_help(own + example.trim_end())
    }

    /// With `--pid` the first positional argument is the command's own, so the grammar must know beforehand.
    fn in_shell(&self, has_pid: bool) -> clap::Command {
        let command = clap::Command::new(self.name);
        if self.availability == Availability::ShellWithoutTarget {
            return self.finish(command, format!("c2scope {}", self.name));
        }
        if self.availability == Availability::DebuggerAndShellWithoutTarget {
            let command = self.finish(command, format!("c2scope {}", self.name));
            let help = command.get_after_help().map(|help| format!("{help} -- java …"));
            return command.after_help(help.unwrap_or_default());
        }
        if self.availability == Availability::Debugger {
            return self.finish(command, format!("c2-{}", self.name)).hide(true);
        }
        let pid = Arg::new("pid").long("pid").value_name("N").value_parser(value_parser!(u32));
        let target = Arg::new("target")
            .value_name("TARGET")
            .value_parser(value_parser!(PathBuf))
            .value_hint(ValueHint::FilePath);
        let target = target.required(true).help("A core, a snapshot or a text report (`-` for standard input)");
        if self.availability == Availability::Shell {
            return self.finish(command.arg(target.help("A recording")), format!("c2scope {} run.c2s", self.name));
        }
        let step = Arg::new(STEP).long(STEP).value_name("N").value_parser(value_parser!(u32));
        let command = command.arg(pid.help("Read this running JVM, in place of TARGET").display_order(99));
        let command =
            command.arg(step.help("In a recording, the graph after this step [default: the last]").display_order(100));
        self.finish(command.args((!has_pid).then_some(target)), format!("c2scope {} core", self.name))
    }

    pub fn in_debugger(&self) -> clap::Command {
        let name = format!("c2-{}", self.name);
        let no_limit = Arg::new(NO_LIMIT).long(NO_LIMIT).action(ArgAction::SetTrue).display_order(102);
        let command = clap::Command::new(self.name).bin_name(&name).no_binary_name(true);
        self.finish(command.arg(no_limit.help("Show all of a huge answer on a terminal")), name)
    }
}

pub fn shell_grammar(has_pid: bool) -> clap::Command {
    clap::Command::new("c2scope")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .after_help(
            "In gdb and lldb the same commands are called c2-NAME, and take no TARGET.\n\
             Only there: c2-watch, c2-break-new and c2-break-phase.",
        )
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(COMMANDS.iter().map(|definition| definition.in_shell(has_pid)))
}

/// Each command's name and help.
pub fn debugger_commands() -> Vec<(&'static str, String)> {
    let offered =
        COMMANDS.iter().filter(|it| !matches!(it.availability, Availability::ShellWithoutTarget | Availability::Shell));
    offered.map(|definition| (definition.name, definition.in_debugger().render_help().to_string())).collect()
}
