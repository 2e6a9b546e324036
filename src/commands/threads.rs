use super::{Command, Context};
use crate::c2::{self, Request, Scope};
use crate::error::Result;
use crate::render;

/// Show what each compiler thread is doing
#[derive(clap::Args)]
pub struct Threads {}

impl Command for Threads {
    const NAME: &'static str = "threads";
    const EXAMPLE: &'static str = "";
    type Json = render::json::ThreadsView;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let evidence = context.session()?.evidence(Request { scope: Scope::Summary, threads: c2::Threads::All })?;
        context.answer(|page| render::threads::table(page, &evidence), || (&*evidence).into())
    }
}
