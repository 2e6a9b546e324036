use super::{Availability, COMMANDS, Command, Context};
use crate::error::Result;
use crate::render::json;

/// Print the JSON Schema of every command's --json output
#[derive(clap::Args)]
pub struct Schema {}

impl Command for Schema {
    const NAME: &'static str = "schema";
    const EXAMPLE: &'static str = "> c2scope.schema.json";
    const AVAILABILITY: Availability = Availability::ShellWithoutTarget;
    type Json = schemars::Schema;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let schema = json::schema(COMMANDS.iter().map(|definition| (definition.name, definition.schema)));
        context.answer(|page| page.document(&format!("{:#}\n", schema.as_value())), || schema.clone())
    }
}
